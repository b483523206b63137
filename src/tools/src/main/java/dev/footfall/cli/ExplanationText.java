package dev.footfall.cli;

import static java.util.stream.Collectors.joining;

import dev.footfall.event.Version;
import dev.footfall.feature.Branch;
import dev.footfall.feature.View;
import dev.footfall.history.Explanation;
import dev.footfall.schema.Column;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.Readiness;
import dev.footfall.time.Durations;
import dev.footfall.time.Slices;
import dev.footfall.value.ValueType;
import dev.footfall.window.InnerRows;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Prints an {@link Explanation} for {@code footfall explain}.
 *
 * @param listed the maximum number of slices to list for each measure
 */
record ExplanationText(Explanation explanation, int listed, PrintWriter out) {
  void print() {
    View view = explanation.view();
    out.printf(
        "%s of %s, as of %s%n", explanation.feature().qualifier(), key(), time(explanation.asOf()));
    out.print(explanation.feature().sql().indent(2));
    view.clauses().lines().forEach(clause -> out.print(clause.indent(2)));
    Optional.ofNullable(explanation.recomputed())
        .map(Explanation.Recomputed::rows)
        .ifPresent(this::printRows);
    explanation.parts().forEach(this::printPart);
    printValues();
  }

  private String key() {
    return IntStream.range(0, explanation.key().size())
        .mapToObj(
            i ->
                explanation.view().keys().get(i).name()
                    + " "
                    + Listing.text(explanation.key().get(i)))
        .collect(joining(", "));
  }

  private void printRows(InnerRows rows) {
    out.printf(
        "%nOver %,d %s%s%n",
        rows.count(), rows.ranked() ? "ranked row" : "inner group", rows.count() == 1 ? "" : "s");
    if (!rows.listed().isEmpty()) {
      List<List<String>> table = new ArrayList<>();
      table.add(
          rows.columns().stream().map(column -> column.name().replaceAll("\\s+", " ")).toList());
      for (List<@Nullable Object> row : rows.listed()) {
        table.add(
            IntStream.range(0, row.size())
                .mapToObj(
                    i ->
                        row.get(i) instanceof Instant at
                            ? time(at.toEpochMilli())
                            : Listing.value(rows.columns().get(i).type(), row.get(i)))
                .toList());
      }
      Listing.printTable(table, out);
    }
    printUnlisted(rows.count() - rows.listed().size(), rows.ranked() ? "older" : "more");
  }

  private void printPart(Explanation.Part part) {
    out.printf("%n%s over %s", part.measure().call().function(), range(part));
    if (part.counted() != null) {
      printEvents(part.counted(), noun(part));
    } else if (part.from() == null) {
      out.println(
          part.overRows()
              ? ": a row leaves only when it changes"
              : ": no event ever leaves this window");
    } else {
      Slices.of(part.measure().window(), explanation.asOf(), listed)
          .ifPresentOrElse(
              this::printSlices, () -> out.println(": each event leaves this window by itself"));
    }
  }

  private String range(Explanation.Part part) {
    Long from = part.from();
    Long to = part.to();
    if (from == null && to == null) {
      return "all time";
    }
    return (from == null ? "" : time(from) + " <= ")
        + "event_time"
        + (to == null ? "" : " < " + time(to));
  }

  private String noun(Explanation.Part part) {
    boolean onlyRows = explanation.view().branches().stream().allMatch(Branch::keyed);
    return !part.overRows() ? "event" : onlyRows ? "row" : "record";
  }

  private String line(Explanation.Listed listedEvent) {
    StoredEvent stored = listedEvent.event();
    StringJoiner line = new StringJoiner("  ", "  ", "");
    if (stored.event().version() == null) {
      line.add(
          EventsCommand.readable(
              stored, explanation.zone(), explanation.view().tables().size() > 1));
    } else {
      long since = stored.event().time();
      line.add("since " + (since == Version.ALL_TIME ? "the start" : time(since)))
          .add(stored.table());
      for (Column column : stored.schema().columns()) {
        Object value = stored.event().values().get(column.name());
        if (value != null) {
          line.add(cell(column, value));
        }
      }
    }
    listedEvent.joined().forEach(seen -> line.add(cell(seen.column(), seen.value())));
    return line.toString();
  }

  private String cell(Column column, @Nullable Object value) {
    return column.name()
        + "="
        + (value instanceof Instant at
            ? time(at.toEpochMilli())
            : Listing.value(column.type(), value));
  }

  private void printEvents(Explanation.Counted counted, String noun) {
    out.printf(": %,d %s%s%n", counted.events(), noun, counted.events() == 1 ? "" : "s");
    counted.newest().forEach(event -> out.println(line(event)));
    printUnlisted(counted.events() - counted.newest().size(), "older");
  }

  private void printSlices(Slices slices) {
    out.printf(
        ": %,d %s of %s%n",
        slices.count(),
        slices.count() == 1 ? "slice" : "slices",
        Durations.format(slices.step().millis()));
    for (Slices.Slice slice : slices.oldest()) {
      out.printf(
          "  %s to %s  leaves at %s%n", time(slice.from()), time(slice.to()), time(slice.leaves()));
    }
    printUnlisted(slices.count() - slices.oldest().size(), "newer");
  }

  private void printUnlisted(long count, String which) {
    if (count > 0) {
      out.printf("  and %,d %s; raise --limit to see them%n", count, which);
    }
  }

  private void printValues() {
    ValueType type = explanation.feature().value().type();
    String stored = Listing.value(type, explanation.stored().value());
    out.printf(
        "%nStored      %s%s%n", stored, explanation.stored().hasRow() ? "" : "  (there is no row)");
    Readiness incomplete = explanation.stored().incomplete();
    if (incomplete != null) {
      out.printf("Incomplete  %s%n", PlanText.describe(incomplete));
    }
    if (explanation.recomputed() == null) {
      out.println(
          "Not recomputed: events are stored by user, and this view's key has no user. Add --scan"
              + " to read all stored events.");
      return;
    }
    String recomputed = Listing.value(type, explanation.recomputed().value());
    out.printf("Recomputed  %s%n", recomputed);
    out.println(
        stored.equals(recomputed)
            ? "They agree."
            : "They differ. That is expected while the job is still writing these events, of a"
                + " sketch, or if the window reaches back past the events' TTL.");
  }

  private String time(long instant) {
    return Listing.time(instant, explanation.zone());
  }
}
