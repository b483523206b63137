package dev.footfall.server;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.FootfallException;
import dev.footfall.client.ActiveUser;
import dev.footfall.client.Events;
import dev.footfall.client.FootfallClient;
import dev.footfall.client.KeyedRow;
import dev.footfall.client.KeyedRows;
import dev.footfall.client.ProfileRow;
import dev.footfall.client.Profiles;
import dev.footfall.client.ResultPage;
import dev.footfall.client.SqlTypes;
import dev.footfall.client.UserEvent;
import dev.footfall.client.Users;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.stream.Streams;
import org.eclipse.jetty.http.HttpStatus;

/**
 * The routes that read profiles, events, users and keyed rows. Each translates its request into
 * calls of {@link FootfallClient}.
 */
final class ReadRoutes {
  private static final int DEFAULT_LIMIT = 100;

  private final FootfallClient client;

  /**
   * The query for the default view. Most requests use it, so it is reused along with the read plan
   * that it caches.
   */
  private final Profiles defaultProfiles;

  ReadRoutes(FootfallClient client) {
    this.client = client;
    defaultProfiles = client.profiles();
  }

  static Demand pageDemand(Call call) {
    return Demand.ofRows(limit(call));
  }

  /** The index is scanned for each date, and the stored events for each user. */
  static Demand usersDemand(Call call) {
    String first = call.required("from");
    long days =
        ChronoUnit.DAYS.between(Call.date(first), Call.date(call.text("to").orElse(first))) + 1;
    return Demand.ofRows(limit(call) * (days + (call.flag("events") ? Users.MOST_WITH_EVENTS : 0)));
  }

  /** Starts as a small read, and starts again as a large one if many rows have the key's prefix. */
  Reply profile(Call call) {
    List<String> key = key(call);
    ResultPage<ProfileRow> page = profiles(call).page(key, null, Demand.SMALL_PAGE);
    return page.next().isEmpty()
        ? profile(call, page.items())
        : new Reply.Deferred(
            Demand.LARGEST,
            again -> profile(again, profiles(again).startingWith(key.toArray(String[]::new))));
  }

  private static Reply profile(Call call, List<ProfileRow> rows) {
    boolean status = call.flag("status");
    if (rows.size() != 1 || rows.get(0).key().size() != key(call).size()) {
      return new Reply.Buffered(
          Reply.JSON_LINES,
          rows.stream().map(row -> json(row, status) + "\n").collect(Collectors.joining()));
    }
    ProfileRow row = rows.get(0);
    if (!status) {
      // Without statuses, the caller could not tell a damaged cell from NULL. Reading each feature
      // throws if its cell is damaged.
      row.features().forEach(row::get);
    }
    return Reply.json(json(row, status));
  }

  Reply rows(Call call) {
    Profiles query = profiles(call);
    ResultPage<ProfileRow> page =
        query.page(key(call), call.text("cursor").orElse(null), limit(call));
    String next = ValueJson.format(ValueType.STRING, page.next().orElse(null));
    return profilesReply(call, query, page.items(), ",\"next\":" + next);
  }

  Reply batch(Call call) throws IOException {
    List<List<String>> keys = batchKeys(call);
    Profiles query = profiles(call);
    List<ProfileRow> rows = query.getRows(keys);
    return profilesReply(call, query, rows, "");
  }

  /**
   * Joins the rows' texts, because a generator would copy them a character at a time. It takes the
   * types from a row if it can, because an upgrade may have changed them since.
   */
  private static Reply profilesReply(
      Call call, Profiles query, List<ProfileRow> rows, String lastFields) {
    String empty =
        ValueJson.object(
            json -> {
              writeTypes(json, call, rows.isEmpty() ? query::types : rows.get(0)::types);
              json.writeArrayFieldStart("profiles");
              json.writeEndArray();
            });
    StringJoiner body =
        new StringJoiner(",", empty.substring(0, empty.lastIndexOf(']')), "]" + lastFields + "}\n");
    boolean status = call.flag("status");
    rows.forEach(row -> body.add(json(row, status)));
    return new Reply.Buffered(Reply.JSON, body.toString());
  }

  private static void writeTypes(JsonGenerator json, Call call, Supplier<SqlTypes> source)
      throws IOException {
    if (call.flag("types")) {
      SqlTypes types = source.get();
      ValueJson.writeField(json, "key", ValueType.array(ValueType.STRING), types.key());
      ValueJson.writeField(
          json, "types", ValueType.map(ValueType.STRING, ValueType.STRING), types.columns());
    }
  }

  /** A key with no row is an ordinary answer, which a 404 would confuse with a wrong URL. */
  Reply keyedRow(Call call) {
    call.required("key");
    return Reply.json(
        "{\"row\":" + json(table(call).getRows(List.of(call.all("key"))).get(0)) + "}");
  }

  Reply keyedRows(Call call) throws IOException {
    KeyedRows table = table(call);
    List<Optional<KeyedRow>> rows = table.getRows(batchKeys(call));
    Function<KeyedRow, String> format =
        call.flag("types") ? KeyedRow::toJsonWithTypes : KeyedRow::toJson;
    return Reply.json(
        ValueJson.object(
            json -> {
              writeTypes(json, call, table::types);
              json.writeArrayFieldStart("rows");
              for (Optional<KeyedRow> row : rows) {
                json.writeRawValue(row.map(format).orElse("null"));
              }
              json.writeEndArray();
            }));
  }

  private KeyedRows table(Call call) {
    KeyedRows rows = client.table(call.required("table"));
    return call.timeout().map(rows::within).orElse(rows);
  }

  private static String json(Optional<KeyedRow> row) {
    return row.map(KeyedRow::toJson).orElse("null");
  }

  private static List<List<String>> batchKeys(Call call) throws IOException {
    JsonNode body = call.body();
    if (body.size() != 1 || !body.path("keys").isArray()) {
      throw new FootfallException(
          "The body must be as in {\"keys\": [\"1\", \"2\"]}. Options go in the URL.");
    }
    List<List<String>> keys =
        Streams.of(body.get("keys"))
            .map(
                key ->
                    (key.isArray() ? Streams.of(key) : Stream.of(key))
                        .map(ReadRoutes::keyText)
                        .toList())
            .toList();
    if (keys.size() > Profiles.MOST_KEYS) {
      throw new HttpError(
          HttpStatus.PAYLOAD_TOO_LARGE_413,
          "A batch has at most " + Profiles.MOST_KEYS + " keys, not " + keys.size() + ".");
    }
    return keys;
  }

  Reply export(Call call) {
    return Reply.lines(
        profiles(call).export(call.text("where").orElse(null)).map(ProfileRow::toJson));
  }

  Reply events(Call call) {
    Events events = client.events(call.user()).ofType(call.all("type").toArray(String[]::new));
    events = events.ofTable(call.all("table").toArray(String[]::new));
    events = call.instant("from").map(events::since).orElse(events);
    events = call.instant("to").map(events::before).orElse(events);
    events = call.text("cursor").map(events::after).orElse(events);
    events = call.timeout().map(events::within).orElse(events);
    ResultPage<UserEvent> page = events.page(limit(call));
    Supplier<SqlTypes> types = events::types;
    return Reply.json(
        ValueJson.object(
            json -> {
              writeTypes(json, call, types);
              writeEvents(json, call, page);
            }));
  }

  Reply users(Call call) {
    String first = call.required("from");
    Users users =
        client.users(
            call.required("type"), Call.date(first), Call.date(call.text("to").orElse(first)));
    users = call.text("cursor").map(users::after).orElse(users);
    users = call.timeout().map(users::within).orElse(users);
    boolean withEvents = call.flag("events");
    ResultPage<ActiveUser> page = (withEvents ? users.withEvents() : users).page(limit(call));
    return Reply.json(
        ValueJson.object(
            json -> {
              json.writeArrayFieldStart("users");
              for (ActiveUser user : page.items()) {
                json.writeStartObject();
                json.writeStringField("user_id", user.id());
                ValueJson.writeField(
                    json,
                    "dates",
                    ValueType.array(ValueType.of(ValueType.Kind.DATE)),
                    user.dates());
                if (withEvents) {
                  writeEvents(json, call, user.events());
                }
                json.writeEndObject();
              }
              json.writeEndArray();
              json.writeStringField("next", page.next().orElse(null));
            }));
  }

  private Profiles profiles(Call call) {
    Profiles profiles = call.view().map(client::profiles).orElse(defaultProfiles);
    profiles =
        call.text("features")
            .map(names -> names.split("\\s*,\\s*", -1))
            .map(profiles::select)
            .orElse(profiles);
    return call.timeout().map(profiles::within).orElse(profiles);
  }

  private static List<String> key(Call call) {
    return Stream.concat(Stream.of(call.user()), call.all("key").stream()).toList();
  }

  private static int limit(Call call) {
    return call.number("limit").orElse(DEFAULT_LIMIT);
  }

  private static String json(ProfileRow row, boolean withStatus) {
    return withStatus ? row.toJsonWithStatus() : row.toJson();
  }

  private static void writeEvents(JsonGenerator json, Call call, ResultPage<UserEvent> page)
      throws IOException {
    boolean withUndeclared = call.flag("undeclared");
    boolean withTypes = call.flag("types");
    json.writeArrayFieldStart("events");
    for (UserEvent event : page.items()) {
      if (withTypes) {
        json.writeRawValue(event.toJsonWithTypes(withUndeclared));
      } else {
        json.writeRawValue(withUndeclared ? event.toJsonWithUndeclared() : event.toJson());
      }
    }
    json.writeEndArray();
    json.writeStringField("next", page.next().orElse(null));
  }

  private static String keyText(JsonNode column) {
    if (!column.isTextual() && !column.isIntegralNumber()) {
      throw new FootfallException(
          "A key is a string or a whole number, or an array of them for several key columns.");
    }
    return column.asText();
  }
}
