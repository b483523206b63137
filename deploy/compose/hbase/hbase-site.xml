<?xml version="1.0" encoding="UTF-8"?>
<!-- Runs ZooKeeper, a master and a region server in one process, with the data in local files. -->
<configuration>
  <property><name>hbase.rootdir</name><value>file:///var/lib/footfall/hbase</value></property>
  <property><name>hbase.wal.provider</name><value>filesystem</value></property>
  <property><name>hbase.unsafe.stream.capability.enforce</name><value>false</value></property>

  <property><name>hbase.zookeeper.quorum</name><value>hbase</value></property>
  <!-- ZooKeeper listens on all interfaces, because HBase connects to it on localhost and clients
       connect over the Compose network. The port is not published to the host. -->
  <property><name>hbase.zookeeper.property.clientPortAddress</name><value>0.0.0.0</value></property>
  <property><name>hbase.zookeeper.property.dataDir</name><value>/run/hbase/zookeeper</value></property>
  <property><name>hbase.master.hostname</name><value>hbase</value></property>
  <property><name>hbase.unsafe.regionserver.hostname</name><value>hbase</value></property>
  <property><name>hbase.master.info.port</name><value>-1</value></property>
  <property><name>hbase.regionserver.info.port</name><value>-1</value></property>

  <property><name>hbase.master.wait.on.regionservers.maxtostart</name><value>1</value></property>
  <property><name>zookeeper.session.timeout.localHBaseCluster</name><value>120000</value></property>
  <property><name>hbase.zookeeper.property.tickTime</name><value>6000</value></property>
</configuration>
