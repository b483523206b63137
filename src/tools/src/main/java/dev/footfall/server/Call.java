package dev.footfall.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.FootfallException;
import dev.footfall.config.Setting;
import dev.footfall.event.text.Instants;
import dev.footfall.store.hbase.Deadline;
import java.io.IOException;
import java.net.URLDecoder;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.lang3.ObjectUtils;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.Fields;

/**
 * Parses the arguments of one request from its path, query and body. If an argument is invalid, the
 * method that reads it throws an exception with a message for the caller. It also keeps the
 * request's deadline. One thread uses it at a time.
 */
final class Call {
  private static final String TIMEOUT = "timeout_ms";
  private static final int LARGEST_NUMBER = 1_000_000;
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private final Fields query;
  private final String segment;
  private final Duration timeout;
  private final Grant grant;
  private byte[] body = {};
  private Deadline deadline;
  private boolean delayed;

  /**
   * Parses the query, and rejects any parameter that is not in {@code parameters}.
   *
   * @param segment the part of the path that holds the user id or the view, still percent-encoded,
   *     or an empty string
   * @param usualTimeout applies unless the parameter {@code timeout_ms} is given
   */
  Call(
      Request request, String segment, Set<String> parameters, Duration usualTimeout, Grant grant) {
    this.grant = grant;
    try {
      query = Request.extractQueryParameters(request, UTF_8);
      this.segment = URLDecoder.decode(segment.replace("+", "%2B"), UTF_8);
    } catch (RuntimeException malformed) {
      throw new FootfallException("The URL is not percent-encoded UTF-8.", malformed);
    }
    for (String name : query.getNames()) {
      if (!parameters.contains(name)) {
        throw new FootfallException(
            "There is no parameter '%s' here. There are: %s"
                .formatted(name, String.join(", ", new TreeSet<>(parameters))));
      }
    }
    timeout = number(TIMEOUT).map(Duration::ofMillis).orElse(usualTimeout);
    deadline = Deadline.in(timeout);
  }

  /**
   * Sets the body. The time that the caller took to send it does not count against the deadline.
   */
  void received(byte[] bytes) {
    body = bytes;
    deadline = Deadline.in(timeout);
  }

  /** Notes that some of the request's time has gone before its work starts. */
  void delayed() {
    delayed = true;
  }

  Deadline deadline() {
    return deadline;
  }

  Duration timeLeft() {
    return deadline.left();
  }

  boolean isOverdue() {
    return deadline.hasPassed();
  }

  /** Returns the time that a read may take, or empty if that is the client's usual timeout. */
  Optional<Duration> timeout() {
    return delayed
        ? Optional.of(ObjectUtils.min(timeLeft(), Duration.ofMillis(LARGEST_NUMBER)))
        : number(TIMEOUT).map(Duration::ofMillis);
  }

  /**
   * Returns the user id from the path, or else from the parameter {@code user}. The parameter
   * exists for ids that a path cannot hold, such as {@code ..}.
   */
  String user() {
    return segment.isEmpty() ? required("user") : segment;
  }

  /** Returns the request view that the path names. */
  String requestView() {
    return segment;
  }

  Grant grant() {
    return grant;
  }

  /** Returns the view to read, which the grant includes, or empty for the store's default. */
  Optional<String> view() {
    return grant.view(text("view"));
  }

  Optional<String> text(String name) {
    if (all(name).size() > 1) {
      throw new FootfallException("Give the parameter '" + name + "' once.");
    }
    return all(name).stream().findFirst();
  }

  String required(String name) {
    return text(name)
        .orElseThrow(() -> new FootfallException("The parameter '" + name + "' is required."));
  }

  List<String> all(String name) {
    return query.getValuesOrEmpty(name);
  }

  boolean flag(String name) {
    return text(name).map(Setting.flag(name, false)::parse).orElse(false);
  }

  Optional<Integer> number(String name) {
    return text(name).map(Setting.number(name, 0, 1, LARGEST_NUMBER)::parse);
  }

  /**
   * Parses a parameter as an instant. If the plus sign of its offset was not percent-encoded, it
   * arrives as a space, and is restored here.
   */
  Optional<Instant> instant(String name) {
    return text(name)
        .map(
            text ->
                Instant.ofEpochMilli(
                    Instants.parse(
                        text.replaceFirst("(T\\S+) (\\d\\d:?\\d\\d)$", "$1+$2"),
                        ZoneOffset.UTC,
                        name)));
  }

  static LocalDate date(String text) {
    try {
      return LocalDate.parse(text);
    } catch (DateTimeParseException e) {
      throw new FootfallException("Write a date as in 2017-12-01.", e);
    }
  }

  byte[] bytes() {
    return body;
  }

  JsonNode body() throws IOException {
    try {
      return JSON.readTree(body);
    } catch (JsonProcessingException e) {
      throw new FootfallException("The body is not JSON: " + e.getOriginalMessage(), e);
    }
  }
}
