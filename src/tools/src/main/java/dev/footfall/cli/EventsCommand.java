package dev.footfall.cli;

import dev.footfall.admin.Archive;
import dev.footfall.event.Event;
import dev.footfall.local.Service;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import dev.footfall.store.event.EventJson;
import dev.footfall.store.event.StoredEvent;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Iterator;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "events",
    description = "List a user's stored events, newest first.",
    footer = {"%nExample:", "  footfall events 1001866 --limit 500"})
final class EventsCommand extends Subcommand implements Runnable {
  private static final Set<String> STANDARD_COLUMNS =
      Set.of(EventTable.USER_ID, EventTable.EVENT_TYPE, EventTable.EVENT_TIME);

  @Mixin ClusterOptions cluster;

  @Parameters(paramLabel = "USER", description = "The user_id whose events to list.")
  String user = "";

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The maximum number of events to list. Default: 100.")
  int limit = 100;

  @Option(
      names = "--table",
      paramLabel = "TABLE",
      description = "List only the events of this event table. Default: those of all.")
  @Nullable String table;

  @Option(
      names = "--json",
      description = "Print one JSON object per line, including each event's source position.")
  boolean json;

  @Option(
      names = "--undeclared",
      description = "Also show the fields that the event table does not declare.")
  boolean undeclared;

  @Option(names = "--archive", description = "List the user's archived events instead.")
  boolean archived;

  private boolean severalTables;

  @Override
  public void run() {

    if (limit < 1) {
      throw usageError("--limit must be at least 1.");
    }
    // Read one extra event to find out whether the limit cuts the list short.
    int wanted = limit == Integer.MAX_VALUE ? limit : limit + 1;
    try (Store store = Store.open(cluster.connect(Service.HBASE));
        Stream<StoredEvent> events =
            archived
                ? new Archive(store).events(user)
                : store.events().latest(user, table == null ? wanted : Integer.MAX_VALUE)) {
      severalTables =
          store.catalog().pipelines().stream()
              .anyMatch(each -> each.manifest().tables().size() > 1);
      print(events.filter(event -> table == null || table.equals(event.table())).iterator());
    }
  }

  private void print(Iterator<StoredEvent> events) {
    if (!events.hasNext()) {
      err()
          .println(
              "No events are stored for user "
                  + Listing.text(user)
                  + (table == null ? "" : " in a table named " + Listing.text(table))
                  + ".");
    }
    for (int shown = 0; shown < limit && events.hasNext(); shown++) {
      out().println(line(events.next()));
      if (out().checkError()) {
        return;
      }
    }
    if (events.hasNext()) {
      err().println("There are older events; raise --limit to see them.");
    }
  }

  private String line(StoredEvent stored) {
    if (json) {
      return EventJson.line(stored, undeclared);
    }
    Optional<String> rest = undeclared ? EventJson.undeclared(stored.event()) : Optional.empty();
    return readable(stored, ZoneOffset.UTC, severalTables)
        + rest.map(fields -> "  " + fields).orElse("");
  }

  static String readable(StoredEvent stored, ZoneId zone, boolean withTable) {
    Event event = stored.event();
    StringJoiner line = new StringJoiner("  ");
    line.add(Listing.time(event.time(), zone));
    String table = stored.table();
    if (withTable && table != null && !table.equals(event.type())) {
      line.add(Listing.text(table));
    }
    line.add(Listing.text(event.type()));
    for (Column column : stored.schema().columns()) {
      Object value = event.values().get(column.name());
      if (value != null && !STANDARD_COLUMNS.contains(column.name())) {
        line.add(column.name() + "=" + Listing.value(column.type(), value));
      }
    }
    return line.toString();
  }
}
