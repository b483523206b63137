package dev.footfall.cli;

import dev.footfall.feature.ViewSchema;
import dev.footfall.local.Service;
import dev.footfall.store.KeyRange;
import dev.footfall.store.ProfileFilter;
import dev.footfall.store.ProfileJson;
import dev.footfall.store.Store;
import dev.footfall.window.Profile;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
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

  @Option(
      names = "--where",
      paramLabel = "CONDITION",
      description = "Such as 'model:risk_score >= 0.8'; join several with AND.")
  @Nullable String where;

  @Override
  public void run() {
    try (Store store = Store.open(cluster.connect(Service.HBASE))) {
      ViewSchema view = store.catalog().view(viewName);
      Predicate<Profile> wanted = where == null ? profile -> true : new ProfileFilter(view, where);
      Stream<String> rows =
          store
              .profiles(view)
              .scan(KeyRange.ALL)
              .filter(wanted)
              .map(profile -> ProfileJson.line(view, profile));
      if (Listing.print(rows, spec.commandLine().getOut()) == 0) {
        spec.commandLine()
            .getErr()
            .println(view.name() + (where == null ? " has no rows." : " has no such rows."));
      }
    }
  }
}
