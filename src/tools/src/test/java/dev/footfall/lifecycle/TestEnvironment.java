package dev.footfall.lifecycle;

import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.config.Settings;
import dev.footfall.job.FootfallJob;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.Service;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;

/**
 * One test's own HBase namespace on the shared servers. It creates the test's topics and pipelines,
 * and cancels their jobs when it is closed.
 */
final class TestEnvironment implements AutoCloseable {
  private final Path folder;
  private final Map<String, String> overrides = new HashMap<>();
  private final Settings settings;
  private final Admin kafka;
  private final FlinkCluster flink;
  private final List<TestPipeline> pipelines = new ArrayList<>();

  TestEnvironment(Path folder) throws Exception {
    this.folder = folder;
    synchronized (TestEnvironment.class) {
      settings = LocalCluster.settings(Service.values());
    }
    kafka = Admin.create(settings.kafka());
    flink = new FlinkCluster(settings);
    set("footfall.namespace", LocalCluster.uniqueName("test"));
    set("footfall.table.regions", "1");
    set("parallelism.default", "1");
    set("execution.checkpointing.interval", "1 s");
    set("execution.checkpointing.min-pause", "500 ms");
  }

  /** Changes a setting for the pipelines that are created after this call. */
  void set(String key, String value) {
    overrides.put(key, value);
  }

  /** A new topic with one partition. */
  Topic topic() throws Exception {
    return topic(1, Map.of());
  }

  Topic topic(int partitions, Map<String, String> configs) throws Exception {
    Topic topic = new Topic(kafka, settings.kafka(), partitions, configs);
    topic.create();
    return topic;
  }

  /** Creates a pipeline that counts each user's events, without starting it. */
  Pipeline pipeline(Topic topic) {
    synchronized (TestEnvironment.class) {
      TestPipeline commands = new TestPipeline(folder, overrides);
      pipelines.add(commands);
      return new Pipeline(commands, flink, topic);
    }
  }

  @Override
  public void close() {
    try (kafka;
        flink) {
      for (TestPipeline pipeline : pipelines) {
        flink.find(FootfallJob.name(pipeline.name)).ifPresent(ClusterJob::cancel);
      }
    }
  }
}
