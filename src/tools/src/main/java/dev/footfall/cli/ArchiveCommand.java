package dev.footfall.cli;

import dev.footfall.admin.Archive;
import dev.footfall.local.Service;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.profile.ProfileFilter;
import java.time.LocalDate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "archive",
    description = {
      "Copy the profiles that meet a condition, and their users' events, to the archive tables.",
      "The copies are kept for a year. Read them with `footfall get --archive` and `footfall events --archive`."
    },
    footer = {"%nExample:", "  footfall archive --where 'model:risk_score >= 0.8'"})
final class ArchiveCommand extends Subcommand implements Runnable {

  @Option(
      names = "--where",
      required = true,
      paramLabel = "CONDITION",
      description = "A comparison of a numeric feature with a number. Join several with AND.")
  String where;

  @Mixin ViewOption viewOption;

  @Option(
      names = "--undeclared",
      description = "Also copy the event fields that the event table does not declare.")
  boolean undeclared;

  @Mixin ClusterOptions cluster;

  @Override
  public void run() {
    try (Store store = Store.open(cluster.connect(Service.HBASE))) {
      ViewSchema view = viewOption.choose(store);
      LocalDate today = LocalDate.now(store.catalog().zone());
      Archive.Copied copied =
          new Archive(store).copy(view, new ProfileFilter(view, where), today, undeclared);
      err()
          .printf(
              "Archived %,d profiles and %,d events under %s. %,d profiles were there already.%n",
              copied.profiles(), copied.events(), today, copied.alreadyArchived());
    }
  }
}
