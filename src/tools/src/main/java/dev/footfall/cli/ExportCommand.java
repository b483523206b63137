package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.local.Service;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.profile.ProfileFilter;
import dev.footfall.store.profile.ProfileJson;
import dev.footfall.store.profile.ProfileLookup.Found;
import dev.footfall.store.profile.ViewSnapshot;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "export",
    description = "Print every stored row of a view, one JSON object per line.",
    footer = {"%nExample:", "  footfall export user_profile > profiles.jsonl"})
final class ExportCommand extends Subcommand implements Runnable {
  @Mixin ClusterOptions cluster;

  @Parameters(paramLabel = "VIEW", description = "The view's name in the definitions file.")
  String viewName = "";

  @Option(
      names = "--where",
      paramLabel = "CONDITION",
      description =
          "Print only the rows that meet a condition, such as 'model:risk_score >= 0.8'. Join several with AND.")
  @Nullable String where;

  @Override
  public void run() {
    try (Store store = Store.open(cluster.connect(Service.HBASE))) {
      ViewSnapshot snapshot = store.snapshot(store.catalog().view(viewName));
      ViewSchema view = snapshot.schema();
      Predicate<Found> wanted =
          where == null ? row -> true : new ProfileFilter(view, where)::mayHold;
      DamagedRows damaged = new DamagedRows();
      ProfileJson json = new ProfileJson(view);
      Stream<String> rows =
          store
              .scan(snapshot)
              .filter(wanted)
              .map(
                  row -> {
                    damaged.note(row);
                    return json.line(row.profile(), snapshot.incomplete(view, row), row.missing());
                  });
      if (print(rows) == 0) {
        err().println(view.name() + (where == null ? " has no rows." : " has no such rows."));
      }
      damaged.requireNone();
    }
  }

  private long print(Stream<String> rows) {
    long count;
    try {
      count = Listing.print(rows, out());
    } catch (FootfallException e) {
      throw new FootfallException("The export is cut short. " + e.getMessage(), e);
    }
    if (out().checkError()) {
      throw new FootfallException(
          "The export is cut short: its output was closed, or its disk is full.");
    }
    return count;
  }
}
