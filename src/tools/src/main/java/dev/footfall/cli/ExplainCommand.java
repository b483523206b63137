package dev.footfall.cli;

import dev.footfall.history.Explainer;
import dev.footfall.history.Explanation;
import dev.footfall.local.Service;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ValueType;
import java.io.PrintWriter;
import java.time.ZoneId;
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

  @Parameters(index = "0", paramLabel = "USER", description = "The user_id whose value to explain.")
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
          "For a view with more key columns than the user: the value of another key column. Repeat it for each, in key order.")
  List<String> keys = new ArrayList<>();

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The maximum number of events to list. Default: 20.")
  int limit = 20;

  @Override
  public void run() {
    try (Store store = Store.open(cluster.connect(Service.HBASE))) {
      String name = viewOption.choose(store).name();
      print(
          Explainer.of(
                  store,
                  name,
                  feature,
                  pipeline ->
                      DefinitionCompiler.compile(
                          pipeline.manifest(), store.catalog().models()::read))
              .explain(user, keys, limit));
    }
  }

  private void print(Explanation explanation) {
    PrintWriter out = out();
    ZoneId zone = explanation.zone();
    out.printf(
        "%s of user %s, as of %s%n",
        explanation.feature().qualifier(),
        Listing.text(user),
        Listing.time(explanation.asOf(), zone));
    out.print(explanation.feature().sql().indent(2));
    for (Explanation.Part part : explanation.parts()) {
      TimeWindow window = part.measure().window();
      long start = window.start(explanation.asOf());
      out.printf(
          "%n%s over %sevent_time < %s: %,d %s%n",
          part.measure().call().function(),
          start == Long.MIN_VALUE ? "" : Listing.time(start, zone) + " <= ",
          Listing.time(Math.min(explanation.asOf(), window.end(explanation.asOf())), zone),
          part.events(),
          part.events() == 1 ? "event" : "events");
      part.newest().forEach(event -> out.println("  " + EventsCommand.readable(event, zone)));
      if (part.events() > part.newest().size()) {
        out.printf(
            "  and %,d older; raise --limit to see them%n", part.events() - part.newest().size());
      }
    }
    printValues(explanation, out);
  }

  private static void printValues(Explanation explanation, PrintWriter out) {
    ValueType type = explanation.feature().value().type();
    String stored = Listing.value(type, explanation.stored());
    String recomputed = Listing.value(type, explanation.recomputed());
    out.printf("%nStored      %s%s%n", stored, explanation.hasRow() ? "" : "  (there is no row)");
    out.printf("Recomputed  %s%n", recomputed);
    out.println(
        stored.equals(recomputed)
            ? "They agree."
            : "They differ. That is expected while the job is still writing these events, of a"
                + " sketch, or if the window reaches back past the events' TTL.");
  }
}
