package dev.footfall.remote;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.config.Settings;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.JavaProcess;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.ServerProcesses;
import dev.footfall.local.Service;
import dev.footfall.secured.FailoverFlink;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Flink has no Hadoop here, and keeps its job graphs on S3 too, as it would on Kubernetes. */
@Tag("cluster")
class S3FilesIT {
  @ParameterizedTest
  @ValueSource(strings = {"hadoop", "presto"})
  void stateAndFilesLiveOnS3(String plugin, @TempDir Path folder) throws Exception {
    try (ServerProcesses servers = new ServerProcesses("s3-" + plugin)) {
      S3Server s3 = new S3Server(servers);
      Path plugins = install(plugin, servers.folder("plugins"));
      Settings stores = LocalCluster.settings(Service.KAFKA, Service.HBASE);
      FailoverFlink flink =
          new FailoverFlink(
              servers, List.of(), LocalCluster.uniqueName("flink"), zooKeeper(stores));
      flink.startSession(S3Server.BUCKET, s3.options(S3Server.SECRET), plugins);

      Path secret = Files.writeString(folder.resolve("secret"), S3Server.SECRET + "\n");
      Settings settings =
          stores
              .with(flink.clientSettings())
              .with(s3.options("${file:" + secret + "}"))
              .with(Map.of("execution.checkpointing.interval", "2 s"));
      Path config = folder.resolve("footfall.yaml");
      new ObjectMapper().writeValue(config.toFile(), settings.asMap());

      try (TestPipeline pipeline = new TestPipeline(folder, settings)) {
        RemoteFilesScenario scenario =
            new RemoteFilesScenario(pipeline, S3Server.BUCKET) {
              @Override
              ProcessBuilder footfall(String... arguments) throws Exception {
                ProcessBuilder command = JavaProcess.installed(arguments);
                command.command().add("--config=" + config);
                command.environment().put("FLINK_PLUGINS_DIR", plugins.toString());
                command.environment().put("AWS_EC2_METADATA_DISABLED", "true");
                return command;
              }

              @Override
              void put(String url, byte[] content) throws Exception {
                s3.put(url, content);
              }

              @Override
              byte[] get(String url) throws Exception {
                return s3.get(url);
              }
            };
        scenario.run();
        mistakesAreNamed(scenario);
      }
    }
  }

  private static void mistakesAreNamed(RemoteFilesScenario scenario) throws Exception {
    String input = "--input=" + S3Server.BUCKET + "/lake";
    ProcessBuilder noPlugin = scenario.footfall("compute", scenario.sql, input);
    noPlugin.environment().remove("FLINK_PLUGINS_DIR");
    assertThat(RemoteFilesScenario.fail(noPlugin)).contains("FLINK_PLUGINS_DIR");

    assertThat(
            RemoteFilesScenario.fail(
                scenario.footfall("compute", scenario.sql, input, "-Ds3.secret-key=mistyped")))
        .contains("Cannot read s3://shop/lake", "403")
        .doesNotContain("mistyped");
  }

  private static Path install(String plugin, Path plugins) throws Exception {
    for (Path jar : ServerProcesses.jars("s3")) {
      if (jar.getFileName().toString().startsWith("flink-s3-fs-" + plugin)) {
        Files.createSymbolicLink(
            Files.createDirectory(plugins.resolve(plugin)).resolve(jar.getFileName()), jar);
      }
    }
    return plugins;
  }

  private static String zooKeeper(Settings stores) {
    Map<String, String> values = stores.asMap();
    return values.get("hbase.zookeeper.quorum")
        + ":"
        + values.get("hbase.zookeeper.property.clientPort");
  }
}
