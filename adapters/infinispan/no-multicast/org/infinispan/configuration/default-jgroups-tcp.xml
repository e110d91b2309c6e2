<!-- Hides the stack of this name in Infinispan's jar, which uses multicast. It parses, but cannot be started. -->
<config xmlns="urn:org:jgroups">
  <MULTICAST_IS_NOT_ALLOWED_HERE/>
</config>
