package dev.footfall.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.feature.Definitions;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.Service;
import dev.footfall.schema.Profile;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.profile.ProfileKeys;
import dev.footfall.store.profile.ProfileRows;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Tests which cells are deleted when an erasure is finished. Two pipelines share a view that is
 * keyed by {@code user_id || product}. Each test erases a different user.
 */
class RemnantsIT {
  private static final String VIEW = "pairs";
  private static Store store;

  @BeforeAll
  static void install() {
    store = Store.open(LocalCluster.settings(Service.HBASE));
    new Installer(store).install(definitions("main", "n"));
    new Installer(store).install(definitions("other", "m"));
  }

  @AfterAll
  static void close() {
    store.close();
  }

  @Test
  void aKeyThatMerelyContainsTheIdKeepsOtherWritersCells() {
    write("main", "17hat", 0);
    write("other", "17hat", 0);
    writeNote("17hat");
    write("main", "27hat", 0);
    write("other", "27hat", 1);

    finish("main", "7");

    assertThat(qualifiers("17hat")).containsOnly("note");
    assertThat(qualifiers("27hat"))
        .containsOnly("stat:n", "meta:as_of", "stat:m", "meta:as_of:other");
  }

  @Test
  void aRowThatIsKnownToBeTheUsersGoesWithAllItsCells() {
    write("main", "8hat", 0);
    write("other", "8hat", 0);
    writeNote("8hat");

    finish("main", "8", "8hat");

    assertThat(qualifiers("8hat")).isEmpty();
  }

  @Test
  void aRowWhoseEventsHaveExpiredGoesOnceEachPipelineIsRebuilt() {
    write("main", "9hat", 0);
    write("other", "9hat", 1);
    finish("main", "9");
    assertThat(qualifiers("9hat")).contains("stat:m");

    write("other", "9hat", 0);
    finish("other", "9");

    assertThat(qualifiers("9hat")).isEmpty();
  }

  /** Finishes an erasure for which only the events with these keys were still stored. */
  private static void finish(String pipeline, String user, String... knownKeys) {
    Set<String> keys =
        Set.copyOf(Stream.of(knownKeys).map(key -> Remnant.hash(List.of(key))).toList());
    new Remnants(store)
        .close(user, new Remnant(pipeline, VIEW, Set.of(), Set.of(), keys, true, true));
  }

  private static Definitions definitions(String pipeline, String feature) {
    String text =
        """
        SET 'pipeline.name' = '%s';
        CREATE TABLE behavior (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), product STRING)
        WITH ('connector' = 'footfall', 'topic' = 'shop', 'format' = 'json');
        CREATE VIEW pairs AS SELECT user_id || product AS pair, COUNT(*) AS %s FROM behavior GROUP BY user_id || product;
        """
            .formatted(pipeline, feature);
    return DefinitionCompiler.compile(text, "pairs.sql", RemnantsIT.class.getClassLoader());
  }

  private static void write(String pipeline, String key, long count) {
    ColumnOwnership owner = store.catalog().ownership().of(pipeline, VIEW).orElseThrow();
    ProfileRows rows = new ProfileRows(owner.view(), List.of(owner), Map.of(), false);
    Profile profile = new Profile(List.of(key), 1, new Object[] {count}, null);
    table().put(rows.encode(profile).toPut(System.currentTimeMillis())).join();
  }

  /** Writes a cell as a user's own program would. */
  private static void writeNote(String key) {
    Put put = new Put(ProfileKeys.row(List.of(key)));
    put.addColumn(Bytes.toBytes(ProfileRows.FAMILY), Bytes.toBytes("note"), Bytes.toBytes("keep"));
    table().put(put).join();
  }

  private static List<String> qualifiers(String key) {
    Result row = table().get(new Get(ProfileKeys.row(List.of(key)))).join();
    return row.isEmpty()
        ? List.of()
        : Stream.of(row.rawCells()).map(CellUtil::cloneQualifier).map(Bytes::toString).toList();
  }

  private static AsyncTable<?> table() {
    return store.connection().getTable(store.names().view(VIEW));
  }
}
