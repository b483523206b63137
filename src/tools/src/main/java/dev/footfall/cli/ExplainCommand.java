package dev.footfall.cli;

import dev.footfall.history.Explainer;
import dev.footfall.history.Explanation;
import dev.footfall.local.Service;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    description =
        "Show the window and the events behind one stored value, and recompute the value.",
    footer = {"%nExample:", "  footfall explain 1001866 order_cnt_30d"})
final class ExplainCommand extends Subcommand implements Runnable {
  @Mixin ClusterOptions cluster;

  @Parameters(
      index = "0",
      paramLabel = "USER",
      description =
          "The user_id whose value to explain. If the view's key has no user, the value of its first column.")
  String user = "";

  @Parameters(
      index = "1",
      paramLabel = "FEATURE",
      description = "The feature's qualifier. You may leave out its prefix.")
  String feature = "";

  @Mixin ViewOption viewOption;

  @Option(
      names = "--key",
      paramLabel = "VALUE",
      description =
          "For a view with several key columns: the value of another key column. Repeat it for each, in key order.")
  List<String> keys = new ArrayList<>();

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The maximum number of events or slices to list. Default: 20.")
  int limit = 20;

  @Option(
      names = "--scan",
      description =
          "For a view whose key has no user: read all stored events, to list those of the row and recompute its value.")
  boolean scan;

  @Override
  public void run() {
    if (limit < 0) {
      throw usageError("--limit cannot be negative.");
    }
    try (Store store = Store.open(cluster.connect(Service.HBASE))) {
      String name = viewOption.choose(store).name();
      Explanation explanation =
          Explainer.of(
                  store,
                  name,
                  feature,
                  pipeline ->
                      DefinitionCompiler.compile(
                          pipeline.manifest(), store.catalog().models()::read))
              .explain(user, keys, limit, scan);
      new ExplanationText(explanation, limit, out()).print();
    }
  }
}
