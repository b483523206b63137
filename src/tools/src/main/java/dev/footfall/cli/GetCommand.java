package dev.footfall.cli;

import dev.footfall.admin.Archive;
import dev.footfall.event.text.TypedKeys;
import dev.footfall.local.Service;
import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Readiness;
import dev.footfall.store.profile.ProfileJson;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ProfileLookup.Found;
import dev.footfall.store.profile.ViewSnapshot;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "get",
    description = "Show the stored profiles of one or more users.",
    footer = {"%nExample:", "  footfall get 1001866 1002030 --json"})
final class GetCommand extends Subcommand implements Runnable {
  @Mixin ClusterOptions cluster;

  @Parameters(
      paramLabel = "USER",
      arity = "1..*",
      description =
          "A value of the view's first key column. If the view has several key columns, every row whose key starts with this value is shown.")
  List<String> keys = List.of();

  @Mixin ViewOption viewOption;

  @Option(names = "--json", description = "Print one JSON object per line.")
  boolean json;

  @Option(names = "--archive", description = "Show the archived copies instead, oldest first.")
  boolean archived;

  @Override
  public void run() {
    try (Store store = Store.open(cluster.connect(Service.HBASE))) {
      ViewSchema view = viewOption.choose(store);
      if (archived) {
        keys.forEach(key -> showArchived(new Archive(store), view, key));
        return;
      }
      ViewSnapshot snapshot = store.snapshot(view);
      ProfileLookup profiles = store.profiles(view);
      DamagedRows damaged = new DamagedRows();
      for (String key : keys) {
        List<String> columns = TypedKeys.normalize(view, List.of(key), ZoneOffset.UTC);
        Stream<String> rows =
            profiles
                .find(columns)
                .map(
                    row -> {
                      damaged.note(row);
                      return line(view, row, snapshot.incomplete(view, row));
                    });
        if (Listing.print(rows, out()) == 0) {
          Found absent = profiles.absent(columns);
          explainAbsence(view, key, notes(absent, snapshot.incomplete(view, absent)));
        }
      }
      damaged.requireNone();
    }
  }

  private String line(ViewSchema view, Found row, Map<String, Readiness> incomplete) {
    return json
        ? ProfileJson.line(view, row.profile(), incomplete, row.missing())
        : readable(view, row.profile(), notes(row, incomplete));
  }

  /** Returns a note for each qualifier whose value is incomplete, not computed or unreadable. */
  private static Map<String, String> notes(Found row, Map<String, Readiness> incomplete) {
    Map<String, String> notes = new TreeMap<>();
    incomplete.forEach(
        (feature, readiness) ->
            notes.put(
                feature,
                (readiness.filling() ? "" : "incomplete; ") + PlanText.describe(readiness)));
    row.notComputed()
        .forEach(
            feature ->
                notes.put(
                    feature,
                    "not computed: it reads the key, and its pipeline has written no row"));
    row.unreadable().keySet().forEach(feature -> notes.put(feature, "unreadable"));
    return notes;
  }

  private void showArchived(Archive archive, ViewSchema view, String key) {
    Stream<String> copies =
        archive
            .profiles(view.name(), TypedKeys.normalize(view, List.of(key), ZoneOffset.UTC).get(0))
            .map(
                copy ->
                    json
                        ? StringUtils.chop(ProfileJson.line(copy.view(), copy.profile()))
                            + ",\"meta:archived\":\""
                            + copy.date()
                            + "\"}"
                        : "Archived on "
                            + copy.date()
                            + ": "
                            + readable(copy.view(), copy.profile(), Map.of()));
    if (Listing.print(copies, out()) == 0) {
      err().println("Nothing of " + Listing.text(key) + " is archived.");
    }
  }

  private void explainAbsence(ViewSchema view, String key, Map<String, String> notes) {
    err()
        .printf(
            "%s has no row for %s %s. That means the values over no events: counts are 0 and"
                + " other aggregates are NULL. If the view has a HAVING, the key may not meet it, and counts are NULL too.%n",
            view.name(), view.keys().get(0).name(), Listing.text(key));
    notes.forEach((feature, note) -> err().printf("  %s  (%s)%n", feature, note));
  }

  private static String readable(ViewSchema view, Profile profile, Map<String, String> notes) {
    StringJoiner heading = new StringJoiner(", ");
    for (int i = 0; i < view.keys().size(); i++) {
      heading.add(view.keys().get(i).name() + " " + Listing.text(profile.key().get(i)));
    }
    StringJoiner lines = new StringJoiner(System.lineSeparator());
    lines.add(
        heading
            + ", as of "
            + (profile.asOf() == ProfileLookup.NO_AS_OF
                ? "an unknown instant"
                : Instant.ofEpochMilli(profile.asOf())));
    int width = view.features().stream().mapToInt(f -> f.name().length()).max().orElse(0);
    for (int i = 0; i < view.features().size(); i++) {
      Column feature = view.features().get(i);
      String note =
          Optional.ofNullable(notes.get(feature.name())).map(it -> "  (" + it + ")").orElse("");
      String gap = " ".repeat(width - feature.name().length() + 2);
      lines.add(
          "  " + feature.name() + gap + Listing.value(feature.type(), profile.values()[i]) + note);
    }
    return lines.toString();
  }
}
