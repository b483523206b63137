<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.footfall</groupId>
    <artifactId>footfall-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>footfall-servers</artifactId>
  <packaging>pom</packaging>
  <name>Footfall local servers</name>
  <description>Each module resolves one server's jars, and lists them in target/classpath.txt.</description>

  <modules>
    <module>kafka</module>
    <module>hbase</module>
    <module>flink</module>
    <module>sql</module>
  </modules>

  <dependencies>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.logging.log4j</groupId>
      <artifactId>log4j-slf4j-impl</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.logging.log4j</groupId>
      <artifactId>log4j-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.logging.log4j</groupId>
      <artifactId>log4j-1.2-api</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Only tests use the servers of these profiles. -->
    <profile>
      <id>slow</id>
      <modules>
        <module>debezium</module>
      </modules>
    </profile>
    <profile>
      <id>cluster</id>
      <modules>
        <module>hbase-2.2</module>
        <module>hbase-2.4</module>
        <module>hbase-2.5</module>
        <module>s3</module>
      </modules>
    </profile>
  </profiles>
</project>
