package dev.footfall.remote;

import static dev.footfall.secured.SecuredCluster.PIPELINE;
import static dev.footfall.secured.SecuredCluster.READER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.JavaProcess;
import dev.footfall.secured.FailoverFlink;
import dev.footfall.secured.SecuredCluster;
import dev.footfall.store.hbase.Login;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("cluster")
class HdfsFilesIT {
  @Test
  void stateAndFilesLiveOnHdfsUnderKerberos(@TempDir Path folder) throws Exception {
    SecuredCluster cluster = SecuredCluster.shared();
    String namespace = cluster.createNamespace();
    try (TestPipeline pipeline =
            new TestPipeline(
                folder,
                cluster
                    .settings(PIPELINE, namespace)
                    .with(Map.of("execution.checkpointing.interval", "2 s")));
        FileSystem hdfs = cluster.openHdfs(FailoverFlink.USER)) {
      new RemoteFilesScenario(pipeline, SecuredCluster.FOLDER) {
        @Override
        ProcessBuilder footfall(String... arguments) throws Exception {
          return cluster.footfall(pipeline.settings, arguments);
        }

        @Override
        void put(String url, byte[] content) throws Exception {
          try (OutputStream out = hdfs.create(new org.apache.hadoop.fs.Path(url))) {
            out.write(content);
          }
        }

        @Override
        byte[] get(String url) throws Exception {
          try (InputStream in = hdfs.open(new org.apache.hadoop.fs.Path(url))) {
            return in.readAllBytes();
          }
        }
      }.run();

      Map<String, String> noKeytab = pipeline.settings.asMap();
      noKeytab.keySet().removeAll(Set.of(Login.KEYTAB, Login.PRINCIPAL));
      ProcessBuilder withTicket =
          cluster.footfall(
              new Settings(noKeytab),
              "compute",
              "--sql=" + pipeline.sql,
              "--input=" + SecuredCluster.FOLDER + "/lake");
      withTicket.environment().put("KRB5CCNAME", cluster.kdc.kinit(PIPELINE));
      assertThat(JavaProcess.run(withTicket).out()).contains("\"stat:spend\":3210");

      ProcessBuilder unpermitted =
          cluster.footfall(
              cluster.settings(READER, namespace),
              "compute",
              "--sql=" + pipeline.sql,
              "--input=" + SecuredCluster.FOLDER + "/lake");
      // The keytab in the settings wins over a ticket.
      unpermitted.environment().put("KRB5CCNAME", cluster.kdc.kinit(PIPELINE));
      assertThat(RemoteFilesScenario.fail(unpermitted)).contains("Permission denied: user=reader");
    }
  }
}
