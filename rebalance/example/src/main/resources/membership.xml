<!-- TCP on loopback with a fixed list of members, and short timeouts. Use your own stack for a real network. -->
<config xmlns="urn:org:jgroups">
  <TCP bind_addr="127.0.0.1" bind_port="${membership.port}" port_range="0" diag.enabled="false" tcp_nodelay="true"
       enable_suspect_events="true"/>
  <TCPPING initial_hosts="${membership.hosts}" port_range="0"/>
  <MERGE3 min_interval="100" max_interval="300"/>
  <FD_ALL3 interval="200" timeout="1200"/>
  <VERIFY_SUSPECT2 timeout="400"/>
  <pbcast.NAKACK2 use_mcast_xmit="false" xmit_interval="100"/>
  <UNICAST3 xmit_interval="100"/>
  <pbcast.STABLE/>
  <pbcast.GMS print_local_addr="false" join_timeout="500" view_ack_collection_timeout="500" merge_timeout="1000"/>
</config>
