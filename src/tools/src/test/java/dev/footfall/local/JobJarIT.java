package dev.footfall.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;

class JobJarIT {
  private static final String UNWANTED =
      "(dev/footfall/(cli|local|traffic)|picocli|org/slf4j|org/apache/(logging|log4j|calcite)"
          + "|org/apache/avro|com/google/protobuf"
          + "|org/apache/flink/(api|runtime|sql|table|annotation)|kafka)"
          + "/.*\\.class|log4j2?\\.properties";

  @Test
  void holdsTheJobAndItsClientsButNothingThatAClusterSupplies() throws IOException {
    try (JarFile jar = new JarFile(Installation.find().jobJar().toFile())) {
      String main = jar.getManifest().getMainAttributes().getValue("Main-Class");

      assertThat(jar.stream().map(JarEntry::getName).filter(name -> name.matches(UNWANTED)))
          .isEmpty();
      assertThat(jar.getEntry(main.replace('.', '/') + ".class")).as(main).isNotNull();
      assertThat(jar.getEntry("org/apache/hadoop/hbase/client/AsyncConnection.class")).isNotNull();
      // Bulk loads are staged on HDFS, so the jar needs the HDFS client but not the HDFS servers.
      assertThat(jar.getEntry("org/apache/hadoop/hdfs/DistributedFileSystem.class")).isNotNull();
      assertThat(jar.getEntry("org/apache/hadoop/hdfs/server/namenode/NameNode.class")).isNull();
      assertThat(jar.getEntry("org/apache/flink/connector/kafka/source/KafkaSource.class"))
          .isNotNull();
    }
  }

  @Test
  void theLocalFlinkHasNoConnectorsOrFootfallJars() throws IOException {
    assertThat(Installation.find().classPath("flink"))
        .map(jar -> jar.getFileName().toString())
        .isNotEmpty()
        .noneMatch(name -> name.matches(".*(kafka|hbase|footfall).*|hadoop-.*"));
  }
}
