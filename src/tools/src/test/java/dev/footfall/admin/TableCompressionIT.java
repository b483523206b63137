package dev.footfall.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.Service;
import dev.footfall.store.Store;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.io.compress.Compression.Algorithm;
import org.junit.jupiter.api.Test;

class TableCompressionIT {
  @Test
  void theLocalHbaseGetsSnappyAndItsTableIsEvidenceOfIt() {
    try (Store store = Store.open(LocalCluster.settings(Service.HBASE))) {
      assertThat(codecOfNewTable(store)).isEqualTo(Algorithm.SNAPPY);
      assertThat(new TableCompression(store).servesSnappyTable()).isTrue();
    }
  }

  @Test
  void aTableWithoutCompressionIsNoDeviationIfItWasAskedFor() {
    Settings settings =
        LocalCluster.settings(Service.HBASE).with(Map.of("footfall.table.compression", "NONE"));
    try (Store store = Store.open(settings)) {
      assertThat(codecOfNewTable(store)).isEqualTo(Algorithm.NONE);
      TableLayout meta = TableLayout.meta(store.names().meta());
      var table = store.connection().getAdmin().getDescriptor(meta.name()).join();
      assertThat(meta.deviations(table, Algorithm.NONE)).isEmpty();
      assertThat(meta.deviations(table, Algorithm.GZ))
          .singleElement()
          .asString()
          .endsWith("COMPRESSION => 'GZ'}");
    }
  }

  private static Algorithm codecOfNewTable(Store store) {
    TableName name = store.names().meta();
    new TableCreator(store).ensure(List.of(TableLayout.meta(name)));
    return store
        .connection()
        .getAdmin()
        .getDescriptor(name)
        .join()
        .getColumnFamilies()[0]
        .getCompressionType();
  }
}
