<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0x3" complete_cpuset="0x3" allowed_cpuset="0x3" nodeset="0x3" complete_nodeset="0x3" allowed_nodeset="0x3">
    <info name="Purpose" value="An imagined host for HWLOC_XMLFILE: in socket 0 two switches with a GPU and a NIC each, and in socket 1 a GPU and a NIC"/>
    <object type="Package" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1">
      <object type="NUMANode" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1" local_memory="1073741824"/>
      <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
      <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[10-24]">
        <object type="Bridge" bridge_type="1-1" bridge_pci="0000:[12-14]" pci_busid="0000:10:00.0" pci_type="0604 [0000:0000] [0000:0000] 00">
          <object type="Bridge" bridge_type="1-1" bridge_pci="0000:[13-13]" pci_busid="0000:12:00.0" pci_type="0604 [0000:0000] [0000:0000] 00">
            <object type="PCIDev" pci_busid="0000:13:00.0" pci_type="0302 [0000:0000] [0000:0000] 00"/>
          </object>
          <object type="Bridge" bridge_type="1-1" bridge_pci="0000:[14-14]" pci_busid="0000:12:01.0" pci_type="0604 [0000:0000] [0000:0000] 00">
            <object type="PCIDev" pci_busid="0000:14:00.0" pci_type="0207 [0000:0000] [0000:0000] 00"><object type="OSDev" name="nic0" osdev_type="2"/></object>
          </object>
        </object>
        <object type="Bridge" bridge_type="1-1" bridge_pci="0000:[22-24]" pci_busid="0000:10:01.0" pci_type="0604 [0000:0000] [0000:0000] 00">
          <object type="Bridge" bridge_type="1-1" bridge_pci="0000:[23-23]" pci_busid="0000:22:00.0" pci_type="0604 [0000:0000] [0000:0000] 00">
            <object type="PCIDev" pci_busid="0000:23:00.0" pci_type="0302 [0000:0000] [0000:0000] 00"/>
          </object>
          <object type="Bridge" bridge_type="1-1" bridge_pci="0000:[24-24]" pci_busid="0000:22:01.0" pci_type="0604 [0000:0000] [0000:0000] 00">
            <object type="PCIDev" pci_busid="0000:24:00.0" pci_type="0207 [0000:0000] [0000:0000] 00"><object type="OSDev" name="nic1" osdev_type="2"/></object>
          </object>
        </object>
      </object>
    </object>
    <object type="Package" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2">
      <object type="NUMANode" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2" local_memory="1073741824"/>
      <object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2"/>
      <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[8a-8b]">
        <object type="PCIDev" pci_busid="0000:8a:00.0" pci_type="0302 [0000:0000] [0000:0000] 00"/>
        <object type="PCIDev" pci_busid="0000:8b:00.0" pci_type="0207 [0000:0000] [0000:0000] 00"><object type="OSDev" name="nic2" osdev_type="2"/></object>
      </object>
    </object>
  </object>
  <distances2 type="NUMANode" nbobjs="2" kind="5" name="NUMALatency" indexing="os">
    <indexes length="4">0 1 </indexes>
    <u64values length="12">10 32 32 10 </u64values>
  </distances2>
</topology>
