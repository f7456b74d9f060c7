<!-- An invented host in NCCL's format. -->
<system version="1">
	<cpu numaid="0" affinity="0000ffff">
		<pci busid="0000:01:00.0" class="0x060400" link_speed="16.0 GT/s PCIe" link_width="16">
			<pci busid="0000:10:00.0" class="0x030200"><gpu dev="0"/></pci>
			<pci busid="0000:11:00.0" class="0x030200"><gpu dev="1"/></pci>
			<pci busid="0000:12:00.0" class="0x030200"><gpu dev="2"/></pci>
			<pci busid="0000:13:00.0" class="0x030200"><gpu dev="3"/></pci>
			<pci busid="0000:20:00.0" class="0x020000">
				<nic><net name="lo" dev="0" speed="100000"/></nic>
			</pci>
		</pci>
	</cpu>
</system>
