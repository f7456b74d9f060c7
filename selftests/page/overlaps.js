// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
// Appended to a page of ina plan. Lists its faults, one a line, in <pre id="faults">.
const faults = [];
const SLACK = 1; // pixels

function overlap(a, b) {
	return Math.min(a.right, b.right) - Math.max(a.left, b.left) > SLACK &&
		Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > SLACK;
}

function within(a, b) {
	return a.left >= b.left - SLACK && a.right <= b.right + SLACK &&
		a.top >= b.top - SLACK && a.bottom <= b.bottom + SLACK;
}

function boxes(svg, selector) {
	return [...svg.querySelectorAll(selector)].map(
		(each) => ({ text: each.textContent, box: each.getBoundingClientRect() }));
}

let count = 0;
for (const svg of document.querySelectorAll("svg")) {
	const labels = boxes(svg, "text:not([aria-hidden])").filter((each) => each.text);
	const nodes = boxes(svg, "rect[rx]");

	count += labels.length;
	labels.forEach((label, i) => {
		if (!within(label.box, svg.getBoundingClientRect()))
			faults.push(`"${label.text}" is cut off`);
		for (const other of labels.slice(0, i))
			if (overlap(label.box, other.box))
				faults.push(`"${label.text}" overlaps "${other.text}"`);
		for (const node of nodes)
			if (overlap(label.box, node.box) && !within(label.box, node.box))
				faults.push(`"${label.text}" crosses the edge of "${node.text}"`);
	});
}
for (const number of document.body.textContent.match(/\de[+-]\d+/g) ?? [])
	faults.push(`a number has an exponent: ${number}`);

const report = document.body.appendChild(document.createElement("pre"));
report.id = "faults";
report.textContent = `\n${[...faults, `${faults.length} faults in ${count} labels`].join("\n")}\n`;
