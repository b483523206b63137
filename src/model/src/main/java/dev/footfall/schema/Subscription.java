package dev.footfall.schema;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The topics that an event table reads.
 *
 * @param text one topic, a list with semicolons, or a regular expression between slashes. This is
 *     what {@link EventTable#topic} and the stored formats hold.
 */
public record Subscription(String text) implements Serializable {
  /**
   * Keeps a pattern from matching Kafka's own topics, and those that Footfall writes beside an
   * event topic.
   */
  private static final String NOT_INTERNAL = "(?!__|.*\\.(?:dead-letters|resent|erasures)$)";

  public static Subscription ofPattern(String regex) {
    return new Subscription("/" + regex + "/");
  }

  public boolean isPattern() {
    return text.startsWith("/");
  }

  public boolean isSingle() {
    return names().size() == 1;
  }

  /** Returns the listed topics, of which a pattern has none. */
  public List<String> names() {
    return isPattern() ? List.of() : List.of(text.split(";", -1));
  }

  public String regex() {
    return isPattern()
        ? NOT_INTERNAL + "(?:" + text.substring(1, text.length() - 1) + ")"
        : names().stream().map(Pattern::quote).collect(joining("|"));
  }

  public boolean matches(String topic) {
    return isPattern() ? topic.matches(regex()) : names().contains(topic);
  }

  /** Whether the two are known to share a topic. Different patterns are not. */
  public static boolean overlap(String oneText, String otherText) {
    if (oneText.equals(otherText)) {
      return true;
    }
    Subscription one = new Subscription(oneText);
    Subscription other = new Subscription(otherText);
    return one.names().stream().anyMatch(other::matches)
        || other.names().stream().anyMatch(one::matches);
  }
}
