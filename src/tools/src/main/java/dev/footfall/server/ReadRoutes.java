package dev.footfall.server;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.FootfallException;
import dev.footfall.client.ActiveUser;
import dev.footfall.client.Events;
import dev.footfall.client.FootfallClient;
import dev.footfall.client.ProfileRow;
import dev.footfall.client.Profiles;
import dev.footfall.client.ResultPage;
import dev.footfall.client.UserEvent;
import dev.footfall.client.Users;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.stream.Streams;
import org.eclipse.jetty.http.HttpStatus;

/**
 * The routes that read profiles, events and users. Each translates its request into calls of {@link
 * FootfallClient}.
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

  Reply profile(Call call) {
    List<String> key = key(call);
    List<ProfileRow> rows = profiles(call).startingWith(key.toArray(String[]::new));
    boolean status = call.flag("status");
    if (rows.size() != 1 || rows.get(0).key().size() != key.size()) {
      return Reply.lines(rows.stream().map(row -> json(row, status)));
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
    ResultPage<ProfileRow> page =
        profiles(call)
            .page(
                key(call),
                call.text("cursor").orElse(null),
                call.number("limit").orElse(DEFAULT_LIMIT));
    boolean status = call.flag("status");
    return Reply.json(
        ValueJson.object(
            json -> {
              json.writeArrayFieldStart("profiles");
              for (ProfileRow row : page.items()) {
                json.writeRawValue(json(row, status));
              }
              json.writeEndArray();
              json.writeStringField("next", page.next().orElse(null));
            }));
  }

  Reply batch(Call call) throws IOException {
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
    boolean status = call.flag("status");
    return Reply.json(
        profiles(call).getRows(keys).stream()
            .map(row -> json(row, status))
            .collect(Collectors.joining(",", "{\"profiles\":[", "]}")));
  }

  Reply export(Call call) {
    return Reply.lines(
        profiles(call).export(call.text("where").orElse(null)).map(ProfileRow::toJson));
  }

  Reply events(Call call) {
    Events events = client.events(call.user()).ofType(call.all("type").toArray(String[]::new));
    events = call.instant("from").map(events::since).orElse(events);
    events = call.instant("to").map(events::before).orElse(events);
    events = call.text("cursor").map(events::after).orElse(events);
    events = timeout(call).map(events::within).orElse(events);
    ResultPage<UserEvent> page = events.page(call.number("limit").orElse(DEFAULT_LIMIT));
    return Reply.json(ValueJson.object(json -> writeEvents(json, page, call.flag("undeclared"))));
  }

  Reply users(Call call) {
    String first = call.required("from");
    Users users =
        client.users(
            call.required("type"), Call.date(first), Call.date(call.text("to").orElse(first)));
    users = call.text("cursor").map(users::after).orElse(users);
    users = timeout(call).map(users::within).orElse(users);
    boolean withEvents = call.flag("events");
    ResultPage<ActiveUser> page =
        (withEvents ? users.withEvents() : users).page(call.number("limit").orElse(DEFAULT_LIMIT));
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
                  writeEvents(json, user.events(), call.flag("undeclared"));
                }
                json.writeEndObject();
              }
              json.writeEndArray();
              json.writeStringField("next", page.next().orElse(null));
            }));
  }

  private Profiles profiles(Call call) {
    Profiles profiles = call.text("view").map(client::profiles).orElse(defaultProfiles);
    profiles =
        call.text("features")
            .map(names -> names.split("\\s*,\\s*", -1))
            .map(profiles::select)
            .orElse(profiles);
    return timeout(call).map(profiles::within).orElse(profiles);
  }

  private static List<String> key(Call call) {
    return Stream.concat(Stream.of(call.user()), call.all("key").stream()).toList();
  }

  private static Optional<Duration> timeout(Call call) {
    return call.number("timeout_ms").map(Duration::ofMillis);
  }

  private static String json(ProfileRow row, boolean withStatus) {
    return withStatus ? row.toJsonWithStatus() : row.toJson();
  }

  private static void writeEvents(
      JsonGenerator json, ResultPage<UserEvent> page, boolean withUndeclared) throws IOException {
    json.writeArrayFieldStart("events");
    for (UserEvent event : page.items()) {
      json.writeRawValue(withUndeclared ? event.toJsonWithUndeclared() : event.toJson());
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
