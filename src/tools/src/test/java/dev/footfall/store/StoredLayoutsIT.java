package dev.footfall.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.admin.Installer;
import dev.footfall.config.Settings;
import dev.footfall.feature.SampleViews;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.Service;
import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Checks that this release reads the tables of earlier layout versions. The rows come from a file
 * of recorded cells, and are loaded into empty tables with a plain HBase client.
 */
class StoredLayoutsIT {
  @ParameterizedTest
  @ValueSource(ints = 1)
  void rowsOfAnEarlierLayoutAreReadInFull(int layout) throws IOException {
    Settings settings = LocalCluster.settings(Service.HBASE);
    try (Store store = Store.open(settings);
        InputStream cells = getClass().getResourceAsStream("layout-" + layout + ".tsv")) {
      new Installer(store)
          .createTables(SampleViews.definitions("main", SampleViews.profile()), Set.of());
      new String(cells.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.startsWith("#"))
          .forEach(line -> put(store, line.split("\t", -1)));

      assertThat(store.catalog().pipeline("main").orElseThrow().definitions()).isEqualTo("-- text");
      assertThat(store.catalog().job("main").orElseThrow().stoppedAt())
          .isEqualTo("file:/s/savepoint-1");
    }
    assertThat(LocalCluster.run(settings, "get", "1", "--json").out().strip().replace('"', '\''))
        .isEqualTo(
            "{'user_id':'1','stat:n':3,'stat:spend':19.90,'stat:last':['a','b'],'stat:none':null,'meta:as_of':'2017-12-01T00:00:00Z',"
                + "'meta:complete_from':{'stat:spend':'2018-01-01T00:00:00Z'}}");
    assertThat(
            LocalCluster.run(settings, "events", "1", "--json", "--undeclared")
                .out()
                .replace('"', '\'')
                .lines())
        .containsExactly(
            "{'user_id':'1','event_type':'pv','event_time':'2017-12-01T00:00:00Z','price':8,'meta:position':'3@43','meta:arrival':'1970-01-01T00:00:00.009Z'}",
            "{'user_id':'1','event_type':'buy','event_time':'2017-12-01T00:00:00Z','price':7,'meta:position':'3@42','meta:arrival':'1970-01-01T00:00:00.009Z','meta:undeclared':{'a':1}}");
    assertThat(LocalCluster.run(settings, "users", "--type=buy", "--date=2017-12-01").lines())
        .containsExactly("1");
  }

  private static void put(Store store, String[] cell) {
    Put put =
        new Put(Bytes.toBytesBinary(cell[1]))
            .addColumn(
                Bytes.toBytes(cell[2]), Bytes.toBytes(cell[3]), Bytes.toBytesBinary(cell[4]));
    store
        .connection()
        .getTable(TableName.valueOf(store.names().namespace(), cell[0]))
        .put(put)
        .join();
  }
}
