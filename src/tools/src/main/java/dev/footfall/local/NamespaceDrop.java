package dev.footfall.local;

import dev.footfall.FootfallException;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.config.Settings;
import dev.footfall.mirror.admin.MirrorRemoval;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.store.Store;
import dev.footfall.store.meta.StoredJob;
import dev.footfall.store.meta.StoredPipeline;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.apache.flink.util.FileUtils;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncAdmin;

/** Removes what an experiment has left in the local stack, and nothing of other namespaces. */
public final class NamespaceDrop {
  private NamespaceDrop() {}

  /**
   * Cancels the namespace's jobs, and deletes their checkpoints, the namespace and the topics.
   * Whatever is already gone is passed over, so a drop that was interrupted can be run again.
   */
  public static void run(LocalStack stack, String namespace, List<String> topics) throws Exception {
    if (List.of("default", "hbase").contains(namespace)) {
      throw new FootfallException(
          "The namespace %s cannot be dropped. To start from scratch, stop the stack and delete %s."
              .formatted(namespace, stack.home()));
    }
    Settings settings =
        stack
            .start(List.of(Service.KAFKA, Service.HBASE, Service.JOBMANAGER))
            .with(Map.of("footfall.namespace", namespace));
    try (FlinkCluster flink = new FlinkCluster(settings);
        Store store = Store.open(settings);
        Topics kafka = new Topics(settings)) {
      for (StoredPipeline pipeline : store.catalog().pipelines()) {
        for (StoredJob job : store.catalog().job(pipeline.name()).stream().toList()) {
          JobID id = JobID.fromHexString(job.id());
          flink.find(id).ifPresent(ClusterJob::cancel);
          FileUtils.deleteDirectory(
              stack.home().resolve("checkpoints").resolve(id.toHexString()).toFile());
        }
      }
      dropMirrors(stack, store);
      dropTables(store, namespace);
      topics.forEach(kafka::delete);
    }
  }

  /** The local Redis saves nothing, so it holds no keys unless it is running. */
  private static void dropMirrors(LocalStack stack, Store store) {
    if (store.catalog().installed()
        && stack.status().stream().anyMatch(server -> server.service() == Service.REDIS)) {
      String local = stack.start(List.of(Service.REDIS)).asMap().get(Service.REDIS.addressKey());
      store.catalog().mirrors().all().stream()
          .filter(mirror -> mirror.address().equals(local))
          .forEach(new MirrorRemoval(store)::drop);
    }
  }

  private static void dropTables(Store store, String namespace) {
    AsyncAdmin admin = store.connection().getAdmin();
    String action = "drop the namespace " + namespace;
    if (store.calls().await(admin.listNamespaces(), action).contains(namespace)) {
      store.calls().await(admin.listTableNamesByNamespace(namespace), action).stream()
          .map(table -> drop(admin, table))
          .toList()
          .forEach(dropped -> store.calls().await(dropped, action));
      store.calls().await(admin.deleteNamespace(namespace), action);
    }
  }

  private static CompletableFuture<Void> drop(AsyncAdmin admin, TableName table) {
    return admin
        .isTableEnabled(table)
        .thenCompose(
            enabled ->
                enabled ? admin.disableTable(table) : CompletableFuture.completedFuture(null))
        .thenCompose(disabled -> admin.deleteTable(table));
  }
}
