package dev.footfall.cli;

import dev.footfall.client.FootfallClient;
import dev.footfall.feature.ViewSchema;
import dev.footfall.local.Service;
import dev.footfall.store.ProfileJson;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "export",
    description = "Print every stored row of a view, one JSON object a line.",
    footer = {"%nExample:", "  footfall export user_profile > profiles.jsonl"})
final class ExportCommand implements Runnable {
  @Spec CommandSpec spec;
  @Mixin ClusterOptions cluster;

  @Parameters(paramLabel = "VIEW", description = "The view's name in the definitions file.")
  String viewName = "";

  @Override
  public void run() {
    try (FootfallClient client = FootfallClient.open(cluster.connect(Service.HBASE))) {
      ViewSchema view = client.view(viewName);
      Stream<String> rows = client.export(view).map(profile -> ProfileJson.line(view, profile));
      if (Listing.print(rows, spec.commandLine().getOut()) == 0) {
        spec.commandLine().getErr().println(view.name() + " has no rows.");
      }
    }
  }
}
