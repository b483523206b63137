package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.config.Settings;
import dev.footfall.erasure.Eraser;
import dev.footfall.event.Limits;
import dev.footfall.lifecycle.UserErasure;
import dev.footfall.local.Service;
import dev.footfall.store.Store;
import java.io.Console;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "erase",
    description = {
      "Erase users from HBase and from the state of running jobs.",
      "This removes their events, rows in keyed tables, index entries, archived rows, and rows in views keyed by user. A running job also takes their events out of the other views, where it can. Events that they cause later are counted as usual. It is safe to run again after an interruption.",
      "If a view with another key still holds an erased id, the exit status is 1, and the output says how to rebuild the view."
    },
    footer = {"%nExample:", "  footfall erase 1001866 --yes"})
final class EraseCommand extends Subcommand implements Callable<Integer> {

  @Parameters(
      paramLabel = "USER",
      arity = "1..*",
      description = "The user_id of each user to erase.")
  List<String> users = List.of();

  @Option(names = "--yes", description = "Do not ask for confirmation.")
  boolean confirmed;

  @Option(
      names = "--finish",
      description =
          "Complete an erasure after you have rebuilt the views that it listed. Keeps the events that the users have had since the erasure.")
  boolean finish;

  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    if (users.stream().anyMatch(user -> user.isBlank() || !Limits.fitsKey(user))) {
      throw usageError("A user_id is from 1 to " + Limits.KEY_BYTES + " bytes long.");
    }
    if (finish) {
      finish();
    } else {
      erase();
    }
    return 0;
  }

  private void finish() {
    try (Store store = Store.open(cluster.connect(Service.HBASE))) {
      new UserErasure(store, users, err()::println).finish();
      err().println("The erasure is finished.");
    }
  }

  private void erase() throws Exception {
    Console console =
        confirmed
            ? null
            : Terminal.console()
                .orElseThrow(() -> new FootfallException("Erasing cannot be undone. Add --yes."));
    Settings settings = cluster.connect(Service.KAFKA, Service.HBASE, Service.JOBMANAGER);
    try (FlinkCluster flink = new FlinkCluster(settings);
        Store store = Store.open(settings)) {
      new UserErasure(store, users, err()::println)
          .run(flink, settings, ids -> confirm(console, ids), this::report);
    }
  }

  private void report(Eraser.Outcome outcome) {
    for (Eraser.Erased erased : outcome.users()) {
      err()
          .printf(
              "Erased %s as of %s: %,d profile rows, %,d events and %,d archived rows.%n",
              Listing.text(erased.user()),
              Instant.ofEpochMilli(erased.instant()),
              erased.rows().profiles(),
              erased.rows().events(),
              erased.rows().archived());
      if (erased.versions() > 0) {
        err().printf("Also erased %,d versions of rows in keyed tables.%n", erased.versions());
      }
    }
    if (outcome.redacted() > 0) {
      err()
          .printf(
              "Took the id out of %,d events and archived rows of other keys.%n",
              outcome.redacted());
    }
    if (!outcome.retracted().isEmpty()) {
      err().println("Took the erased events out of: " + String.join(", ", outcome.retracted()));
    }
    if (!outcome.counting().isEmpty()) {
      err()
          .println(
              "These views may still count the erased events, and hold no id: "
                  + String.join(", ", outcome.counting()));
    }
    if (!outcome.untraceable().isEmpty()) {
      err()
          .printf(
              "Warning: the archives of %s may have keys or values that were made from the id. The events that would lead to them are no longer stored, so they stay until they expire.%n",
              String.join(", ", outcome.untraceable()));
    }
  }

  /** Asks at the console, and throws unless the answer is yes. The console is null with --yes. */
  private static void confirm(@Nullable Console console, Set<String> users) {
    if (console == null) {
      return;
    }
    String answer =
        console.readLine(
            "Erase %s for good? [y/N] ",
            users.stream().map(Listing::text).collect(Collectors.joining(", ")));
    if (answer == null || !answer.strip().matches("(?i)y(es)?")) {
      throw new FootfallException("Nothing was erased.");
    }
  }
}
