package dev.footfall.writer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.admin.ImportedColumns;
import dev.footfall.admin.Installer;
import dev.footfall.batch.load.ImportWriter;
import dev.footfall.event.Samples;
import dev.footfall.feature.SampleViews;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.Service;
import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.meta.KeyGroupAssignment;
import dev.footfall.store.meta.MetaTable;
import dev.footfall.store.profile.ProfileKeys;
import dev.footfall.store.profile.ProfileRows;
import dev.footfall.value.ValueType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Delete;
import org.junit.jupiter.api.Test;

class ImportLifetimeIT {
  private static final Column AGE = new Column("base:age", ValueType.INT);
  private static final ViewSchema OWN = SampleViews.profile(Samples.COUNT).schema();
  private static final ViewSchema IMPORTED = SampleViews.profile(AGE, Samples.CITY).schema();
  private static final KeyGroupAssignment ALL = new KeyGroupAssignment("job", 0, 719, 1);
  private static final List<String> ANN = List.of("ann");

  @Test
  void importedCellsLastAsLongAsTheRowIsRewritten() throws Exception {
    try (Store store = open("4s");
        ProfileWriter job = new ProfileWriter(store, "main", OWN, ALL, new RecordingObserver())) {
      try (ImportWriter writer = new ImportWriter(store, IMPORTED, null)) {
        writer.write(ANN, new Object[] {30, ""});
        writer.write(List.of("idle"), new Object[] {40, "Ely"});
        writer.finish();
      }
      await()
          .until(
              () -> {
                rewrite(job);
                return imported(store, List.of("idle")).isEmpty();
              });
      assertThat(imported(store, ANN)).containsExactly(30, "");

      store
          .connection()
          .getTable(store.names().view(OWN.name()))
          .delete(new Delete(ProfileKeys.row(ANN)))
          .join();
      rewrite(job);
      assertThat(imported(store, ANN)).isEmpty();
    }
  }

  @Test
  void aBulkImportWinsOverARenewalBetweenItsTimestampAndItsLoad() throws Exception {
    try (Store store = open("16s");
        ProfileWriter job = new ProfileWriter(store, "main", OWN, ALL, new RecordingObserver())) {
      ProfileRows rows =
          new ProfileRows(IMPORTED, store.catalog().ownership().on(OWN.name()), Map.of(), false);
      AsyncTable<?> table = store.connection().getTable(store.names().view(OWN.name()));
      long first = System.currentTimeMillis();
      table
          .put(rows.encode(new Profile(ANN, 0, new Object[] {30, "Ely"}, null)).toPut(first))
          .join();
      await().until(() -> System.currentTimeMillis() > first + 1_000);
      try (ImportWriter unused = new ImportWriter(store, IMPORTED, null)) {
        long timestamp = System.currentTimeMillis();
        await().until(() -> System.currentTimeMillis() > timestamp + 1_000);
        rewrite(job);
        table
            .put(rows.encode(new Profile(ANN, 0, new Object[] {31, null}, null)).toPut(timestamp))
            .join();
      }
      assertThat(imported(store, ANN)).containsExactly(31, null);
    }
  }

  @Test
  void installingOverLayoutOneTriggersOneRewriteOfEveryRow() {
    try (Store store = open("60d")) {
      MetaTable.Stored<JsonNode> registry =
          store.meta().read("catalog", "claims", JsonNode.class).orElseThrow();
      registry
          .value()
          .findParents("readsKey")
          .forEach(meaning -> ((ObjectNode) meaning).remove("readsKey"));
      store.meta().write("catalog", "claims", registry.value());
      Map<String, Long> before = store.catalog().revisions("main");

      install(store);
      Map<String, Long> after = store.catalog().revisions("main");
      install(store);

      assertThat(after).isNotEqualTo(before).isEqualTo(store.catalog().revisions("main"));
      assertThat(store.catalog().readiness(OWN.name())).isEmpty();
    }
  }

  private static Store open(String ttl) {
    Store store =
        Store.open(
            LocalCluster.settings(Service.HBASE)
                .with(Map.of("footfall.table.profile-ttl", ttl, "footfall.table.regions", "1")));
    install(store);
    new ImportedColumns(store, OWN.name()).change(IMPORTED.features(), List.of());
    return store;
  }

  private static void install(Store store) {
    new Installer(store)
        .install(SampleViews.definitions("main", SampleViews.profile(Samples.COUNT)));
  }

  private static void rewrite(ProfileWriter job) throws InterruptedException {
    job.write(new Profile(ANN, 1, new Object[] {1L}, null));
    job.flush();
  }

  private static List<Object> imported(Store store, List<String> key) {
    return store
        .profiles(IMPORTED)
        .get(List.of(key))
        .get(0)
        .map(row -> Arrays.asList(row.values()))
        .orElse(List.of());
  }
}
