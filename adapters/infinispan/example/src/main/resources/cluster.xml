<infinispan>
  <!-- TCP on loopback with a fixed first member. Use your own stack for a real network. -->
  <jgroups>
    <stack name="loopback">
      <TCP bind_addr="127.0.0.1" bind_port="${port}" port_range="0" diag.enabled="false" enable_suspect_events="true"/>
      <TCPPING initial_hosts="127.0.0.1[${first.port}]" port_range="0"/>
      <FD_ALL3 interval="2000" timeout="15000"/>
      <VERIFY_SUSPECT2 timeout="1000"/>
      <pbcast.NAKACK2 use_mcast_xmit="false" xmit_interval="200"/>
      <UNICAST3 xmit_interval="200"/>
      <pbcast.STABLE/>
      <pbcast.GMS print_local_addr="false" join_timeout="${join.timeout}"/>
      <FRAG4/>
    </stack>
  </jgroups>

  <cache-container>
    <transport cluster="shardleaf-example" stack="loopback" node-name="${name}"/>
    <distributed-cache name="orders" owners="2">
      <encoding media-type="application/x-protostream"/>
      <!-- The heap keeps a few hot entries, and Shardleaf has them all. -->
      <memory max-count="100"/>
      <persistence>
        <shardleaf-store xmlns="urn:shardleaf:infinispan" max-memory="256MiB"/>
      </persistence>
    </distributed-cache>
  </cache-container>
</infinispan>
