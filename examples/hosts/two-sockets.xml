<!-- An invented host in NCCL's format: on each socket one CPU, two GPUs and a NIC. -->
<system version="1">
	<cpu numaid="0" affinity="00000001">
		<pci busid="0000:01:00.0" class="0x060400" link_speed="16.0 GT/s PCIe" link_width="16">
			<pci busid="0000:10:00.0" class="0x030200" link_speed="16.0 GT/s PCIe" link_width="16">
				<gpu dev="0"/>
			</pci>
			<pci busid="0000:11:00.0" class="0x030200" link_speed="16.0 GT/s PCIe" link_width="16">
				<gpu dev="1"/>
			</pci>
			<pci busid="0000:20:00.0" class="0x020000" link_speed="16.0 GT/s PCIe" link_width="16">
				<nic><net name="eth0" dev="0" speed="100000"/></nic>
			</pci>
		</pci>
	</cpu>
	<cpu numaid="1" affinity="00000002">
		<pci busid="0000:81:00.0" class="0x060400" link_speed="16.0 GT/s PCIe" link_width="16">
			<pci busid="0000:90:00.0" class="0x030200" link_speed="16.0 GT/s PCIe" link_width="16">
				<gpu dev="2"/>
			</pci>
			<pci busid="0000:91:00.0" class="0x030200" link_speed="16.0 GT/s PCIe" link_width="16">
				<gpu dev="3"/>
			</pci>
			<pci busid="0000:a0:00.0" class="0x020000" link_speed="16.0 GT/s PCIe" link_width="16">
				<nic><net name="eth1" dev="1" speed="100000"/></nic>
			</pci>
		</pci>
	</cpu>
</system>
