<?xml version="1.0" encoding="UTF-8"?>
<!-- The layout that bin/footfall, Installation and deploy/Dockerfile expect. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>dist</id>
  <formats>
    <format>tar.gz</format>
  </formats>

  <files>
    <file>
      <source>${checkout}/bin/footfall</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${checkout}/deploy/kubernetes/apply</source>
      <outputDirectory>deploy/kubernetes</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${checkout}/src/job/target/footfall-job.jar</source>
      <outputDirectory>lib</outputDirectory>
    </file>
    <file>
      <source>${checkout}/src/tools/target/footfall-tools.jar</source>
      <outputDirectory>lib/cli</outputDirectory>
    </file>
    <file>
      <source>${checkout}/src/servers/sql/target/planner/flink-table-planner.jar</source>
      <outputDirectory>lib/cli</outputDirectory>
    </file>
    <file>
      <source>${checkout}/src/client/target/footfall-client.jar</source>
      <outputDirectory>lib</outputDirectory>
    </file>
  </files>

  <fileSets>
    <fileSet>
      <directory>${checkout}</directory>
      <outputDirectory/>
      <includes>
        <include>CHANGELOG.md</include>
        <include>CONTRIBUTING.md</include>
        <include>LICENSE</include>
        <include>README.md</include>
        <include>deploy/**</include>
        <include>docs/**</include>
        <include>savepoints/README.md</include>
        <include>sql/**</include>
        <include>src/python/example/*</include>
        <include>src/python/pyproject.toml</include>
        <include>src/python/src/**</include>
      </includes>
      <excludes>
        <!-- Added above, as an executable. -->
        <exclude>deploy/kubernetes/apply</exclude>
        <exclude>**/__pycache__/**</exclude>
        <!-- A user's own files. The settings hold secrets. -->
        <exclude>deploy/kubernetes/features.sql</exclude>
        <exclude>deploy/kubernetes/footfall.yaml</exclude>
        <exclude>deploy/kubernetes/serve/footfall.yaml</exclude>
      </excludes>
    </fileSet>
    <fileSet>
      <directory>${checkout}/src/tools/target/lib</directory>
      <outputDirectory>lib/cli</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>${checkout}/src/servers/flink/target/lib</directory>
      <outputDirectory>lib/flink</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>${checkout}/src/servers/hbase/target/lib</directory>
      <outputDirectory>lib/hbase</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>${checkout}/src/servers/kafka/target/lib</directory>
      <outputDirectory>lib/kafka</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>${checkout}/src/servers/sql/target/lib</directory>
      <outputDirectory>lib/sql</outputDirectory>
      <!-- These are in lib/flink, and SLF4J warns of a second copy. -->
      <excludes><exclude>log4j-*</exclude><exclude>slf4j-*</exclude></excludes>
    </fileSet>
  </fileSets>
</assembly>
