package dev.footfall.local;

import dev.footfall.FootfallException;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.config.Settings;
import dev.footfall.mirror.admin.MirrorRemoval;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.Subscription;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.HBaseCalls;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.meta.StoredJob;
import dev.footfall.store.meta.StoredPipeline;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.apache.flink.util.FileUtils;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotEnabledException;
import org.apache.hadoop.hbase.client.AsyncAdmin;

/** Removes what an experiment has left in the local stack, and nothing of other namespaces. */
public final class NamespaceDrop {
  private NamespaceDrop() {}

  /**
   * Cancels the namespace's jobs, and deletes their checkpoints, the namespace and the topics.
   * Whatever is already gone is passed over, so a drop that was interrupted can be run again.
   *
   * @return whether the namespace existed
   */
  public static boolean run(LocalStack stack, String typed, List<String> topics) throws Exception {
    String namespace = StoreSettings.NAMESPACE.parse(typed);
    if (namespace.equals(StoreSettings.NAMESPACE.defaultText())) {
      throw new FootfallException(
          "The namespace %s cannot be dropped. To start from scratch, stop the stack and delete %s."
              .formatted(namespace, stack.home()));
    }
    Settings servers = stack.start(List.of(Service.KAFKA, Service.HBASE, Service.JOBMANAGER));
    try (FlinkCluster flink = new FlinkCluster(servers);
        Store store = open(servers, namespace);
        Topics kafka = new Topics(servers)) {
      if (!topics.isEmpty()) {
        requireUnshared(store, topics);
      }
      for (StoredPipeline pipeline : store.catalog().pipelines()) {
        for (StoredJob job : store.catalog().job(pipeline.name()).stream().toList()) {
          JobID id = JobID.fromHexString(job.id());
          flink.find(id).ifPresent(ClusterJob::cancel);
          FileUtils.deleteDirectory(
              stack.home().resolve("checkpoints").resolve(id.toHexString()).toFile());
        }
      }
      dropMirrors(stack, store);
      boolean existed = dropTables(store, namespace);
      topics.forEach(kafka::delete);
      return existed;
    }
  }

  private static Store open(Settings servers, String namespace) {
    return Store.open(servers.with(Map.of(StoreSettings.NAMESPACE.key(), namespace)));
  }

  /** An experiment often reads the real topic, whose events and erasures must stay. */
  private static void requireUnshared(Store store, List<String> topics) {
    TableName own = store.names().meta();
    AsyncAdmin admin = store.connection().getAdmin();
    for (TableName table : store.calls().await(admin.listTableNames(), "list the tables")) {
      if (!table.equals(own) && table.getQualifierAsString().equals(own.getQualifierAsString())) {
        String other = table.getNamespaceAsString();
        pipelinesIn(store.settings(), other).forEach(each -> requireUnread(each, other, topics));
      }
    }
  }

  private static void requireUnread(
      StoredPipeline pipeline, String namespace, List<String> topics) {
    for (String topic : topics) {
      if (pipeline.manifest().topics().stream()
          .anyMatch(it -> new Subscription(it).matches(topic))) {
        throw new FootfallException(
            "The pipeline '%s' of the namespace %s reads the topic %s, so nothing was dropped. Leave out that --topic."
                .formatted(pipeline.name(), namespace, topic));
      }
    }
  }

  /** A namespace that is itself being dropped has none. */
  private static List<StoredPipeline> pipelinesIn(Settings servers, String namespace) {
    try (Store store = open(servers, namespace)) {
      return store.catalog().pipelines();
    } catch (FootfallException e) {
      if (HBaseCalls.has(e, TableNotEnabledException.class) || Store.lacksSchema(e)) {
        return List.of();
      }
      throw e;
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

  private static boolean dropTables(Store store, String namespace) {
    AsyncAdmin admin = store.connection().getAdmin();
    String action = "drop the namespace " + namespace;
    boolean exists = store.calls().await(admin.listNamespaces(), action).contains(namespace);
    if (exists) {
      store.calls().await(admin.listTableNamesByNamespace(namespace), action).stream()
          .map(table -> drop(admin, table))
          .toList()
          .forEach(dropped -> store.calls().await(dropped, action));
      store.calls().await(admin.deleteNamespace(namespace), action);
    }
    return exists;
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
