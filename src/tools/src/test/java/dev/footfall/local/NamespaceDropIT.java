package dev.footfall.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.footfall.admin.Installer;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.feature.Definitions;
import dev.footfall.job.FootfallJob;
import dev.footfall.job.TestPipeline;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class NamespaceDropIT {
  private static final String VIEW =
      "CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n FROM behavior GROUP BY user_id;";

  @Test
  void removesOneNamespaceWithItsJobAndTopicsAndLeavesAnother(@TempDir Path folder)
      throws Exception {
    try (TestPipeline dropped = new TestPipeline(folder, Map.of());
        TestPipeline kept = new TestPipeline(folder, Map.of());
        Store store = Store.open(kept.settings);
        Topics topics = new Topics(kept.settings);
        FlinkCluster flink = new FlinkCluster(kept.settings)) {
      dropped.define("price INT", VIEW);
      kept.define("price INT", VIEW);
      Definitions other = DefinitionCompiler.compile(kept.sql);
      new Installer(store).install(other);
      topics.ensure(other.onlyTable());
      dropped.run("run", "--sql=" + dropped.sql, "--detach", "--parallelism=1");
      String namespace = dropped.table("any").getNamespaceAsString();

      LocalStack stack = LocalCluster.stack();
      assertThatThrownBy(() -> NamespaceDrop.run(stack, namespace, List.of(kept.name)))
          .hasMessageContaining("reads the topic " + kept.name);
      assertThat(flink.find(FootfallJob.name(dropped.name))).isPresent();

      assertThat(NamespaceDrop.run(stack, namespace, List.of(dropped.name))).isTrue();
      assertThat(NamespaceDrop.run(stack, namespace, List.of(dropped.name))).isFalse();

      assertThat(store.connection().getAdmin().listNamespaces().join()).doesNotContain(namespace);
      assertThat(store.exists(kept.table("user_profile"))).isTrue();
      assertThat(topics.latestOffsets(kept.name)).isNotEmpty();
      await().until(() -> flink.find(FootfallJob.name(dropped.name)).isEmpty());
      await().until(() -> topics.latestOffsets(dropped.name).isEmpty());
      await().until(() -> topics.latestOffsets(dropped.name + ".dead-letters").isEmpty());
      assertThat(dropped.run("status").out()).contains("not running");
    }
  }

  @Test
  void refusesTheDefaultNamespace(@TempDir Path home) {
    LocalStack stack = new LocalStack(home, text -> {});

    for (String typed : List.of("default", " default", "hbase", "")) {
      assertThatThrownBy(() -> NamespaceDrop.run(stack, typed, List.of()))
          .hasMessageContaining("cannot be");
    }
    assertThat(home).isEmptyDirectory();
  }
}
