package dev.footfall.cli;

import dev.footfall.catalog.ConnectorTables;
import dev.footfall.config.Settings;
import dev.footfall.local.Service;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "ddl",
    description =
        "Print CREATE TABLE statements that read the stored views through Flink's HBase connector, without Footfall's catalog.",
    footer = {"%nExample:", "  footfall ddl user_profile > profiles.sql"})
final class DdlCommand extends Subcommand implements Runnable {

  @Parameters(paramLabel = "VIEW", description = "The views to print. Default: all of them.")
  List<String> names = List.of();

  @Mixin ClusterOptions cluster;

  @Override
  public void run() {
    Settings settings = cluster.connect(Service.HBASE);
    try (Store store = Store.open(settings)) {
      List<ViewSchema> views =
          names.isEmpty()
              ? store.catalog().views()
              : names.stream().map(store.catalog()::view).toList();
      out().println(ConnectorTables.functionDdl());
      views.forEach(view -> out().printf("%n%s%n", ConnectorTables.ddl(view, settings)));
      Set<String> withheld = ConnectorTables.withheld(settings).keySet();
      if (!withheld.isEmpty()) {
        err()
            .println(
                "These settings are left out, as they may be secret: "
                    + String.join(", ", withheld)
                    + ". Put those that the connector needs in the hbase-site.xml of Flink's HBASE_CONF_DIR.");
      }
    }
  }
}
