package dev.footfall.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.event.Samples;
import dev.footfall.feature.SampleViews;
import dev.footfall.schema.ViewSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.junit.jupiter.api.Test;

class ConnectorTablesTest {
  private static final ViewSchema VIEW = SampleViews.profile(Samples.COUNT).schema();
  private static final String PASSWORD = "properties.hbase.rpc.tls.keystore.password";
  private static final Settings SETTINGS =
      new Settings(
          Map.of(
              "hbase.zookeeper.quorum", "zk-1",
              "hbase.zookeeper.property.clientPort", "2182",
              "hbase.rpc.tls.keystore.password", "hidden-1",
              "hbase.client.keytab.file", "hidden-2",
              "zookeeper.ssl.trustStore.password", "hidden-3",
              "zookeeper.sasl.jaas.config", "hidden-4",
              "hbase.some.new.setting", "hidden-5"));

  @Test
  void onlySettingsThatAreKnownToBeSafeAreShown() {
    assertThat(
            List.of(
                ConnectorTables.ddl(VIEW, SETTINGS),
                ConnectorTables.table(VIEW, SETTINGS, true).getOptions().toString()))
        .allSatisfy(text -> assertThat(text).contains("zk-1", "2182").doesNotContain("hidden"));
  }

  @Test
  void onlyTablesInOurOwnHbaseGetTheWithheldSettings() {
    ResolvedCatalogTable ours =
        new ResolvedCatalogTable(ConnectorTables.table(VIEW, SETTINGS, false), ResolvedSchema.of());
    Map<String, String> elsewhere = new HashMap<>(ours.getOptions());
    elsewhere.put("zookeeper.quorum", "other");

    ResolvedCatalogTable planned = ConnectorTables.withSecrets(ours, SETTINGS);

    assertThat(planned.getOptions()).containsEntry(PASSWORD, "hidden-1");
    assertThat(ConnectorTables.withoutSecrets(planned, SETTINGS).getOptions())
        .isEqualTo(ours.getOptions());
    assertThat(ConnectorTables.withSecrets(ours.copy(elsewhere), SETTINGS).getOptions())
        .isEqualTo(elsewhere);
  }
}
