package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.admin.Archive;
import dev.footfall.event.text.TypedKeys;
import dev.footfall.local.Service;
import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.event.CurrentRow;
import dev.footfall.store.event.CurrentRows;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.meta.Readiness;
import dev.footfall.store.profile.ProfileJson;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ProfileLookup.Found;
import dev.footfall.store.profile.ViewSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "get",
    description = "Show the stored profiles of one or more users, or the rows of a keyed table.",
    footer = {
      "%nExample:",
      "  footfall get 1001866 1002030 --json",
      "  footfall get --table orders 536365"
    })
final class GetCommand extends Subcommand implements Runnable {
  private static final Duration ROWS_TIMEOUT = Duration.ofMinutes(1);

  @Mixin ClusterOptions cluster;

  @Parameters(
      paramLabel = "USER",
      arity = "1..*",
      description =
          "A value of the view's first key column. If the view has several key columns, every row whose key starts with this value is shown.")
  List<String> keys = List.of();

  @Mixin ViewOption viewOption;

  @Option(
      names = "--table",
      paramLabel = "TABLE",
      description =
          "Show the current rows of this keyed table instead. Give a value for each column of each primary key.")
  @Nullable String table;

  @Option(names = "--json", description = "Print one JSON object per line.")
  boolean json;

  @Option(names = "--archive", description = "Show the archived copies instead, oldest first.")
  boolean archived;

  @Override
  public void run() {
    if (table != null && (archived || viewOption.name != null)) {
      throw new FootfallException("--table cannot be combined with --view or --archive.");
    }
    try (Store store = Store.open(cluster.connect(Service.HBASE))) {
      if (table != null) {
        showRows(store.currentRows(table), table);
        return;
      }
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

  private void showRows(CurrentRows rows, String name) {
    int width = rows.keyColumns().size();
    List<List<String>> asked = new ArrayList<>();
    for (int from = 0; from < keys.size(); from += width) {
      asked.add(keys.subList(from, Math.min(keys.size(), from + width)));
    }
    List<Optional<CurrentRow>> found = rows.get(asked, Deadline.in(ROWS_TIMEOUT));
    for (int i = 0; i < asked.size(); i++) {
      String key = Listing.text(String.join(", ", asked.get(i)));
      Stream<String> lines =
          found.get(i).stream().map(row -> json ? row.json() : readable(name + " " + key, row));
      if (Listing.print(lines, out()) == 0) {
        err().println(name + " has no row for " + key + ".");
      }
    }
  }

  private static String readable(String heading, CurrentRow row) {
    StringJoiner lines = new StringJoiner(System.lineSeparator());
    lines.add(heading + row.since().map(time -> ", since " + time).orElse(""));
    int width = row.columns().stream().mapToInt(column -> column.name().length()).max().orElse(0);
    for (Column column : row.columns()) {
      String gap = " ".repeat(width - column.name().length() + 2);
      lines.add(
          "  "
              + column.name()
              + gap
              + Listing.value(column.type(), row.values().get(column.name())));
    }
    return lines.toString();
  }

  private String line(ViewSchema view, Found row, Map<String, Readiness> incomplete) {
    return json
        ? new ProfileJson(view).line(row.profile(), incomplete, row.missing())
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
