package dev.footfall.config;

import dev.footfall.FootfallException;
import dev.footfall.time.Durations;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Function;

/**
 * Declares one {@code footfall.} setting: its key, its default and how to parse its value.
 *
 * @param parser throws IllegalArgumentException for invalid text, with a message that says what it
 *     expects
 */
public record Setting<T>(String key, String defaultText, Function<String, T> parser) {

  public static Setting<String> text(String key, String defaultText) {
    return new Setting<>(key, defaultText, text -> text);
  }

  public static Setting<Boolean> flag(String key, boolean defaultValue) {
    return new Setting<>(key, Boolean.toString(defaultValue), Setting::parseFlag);
  }

  public static Setting<Integer> number(String key, int defaultValue, int min, int max) {
    return new Setting<>(key, Integer.toString(defaultValue), text -> parseNumber(text, min, max));
  }

  public static Setting<Duration> duration(String key, String defaultText) {
    return new Setting<>(key, defaultText, text -> Duration.ofMillis(Durations.parse(text)));
  }

  public T parse(String text) {
    try {
      return parser.apply(text.strip());
    } catch (IllegalArgumentException e) {
      throw new FootfallException(
          (key.contains(".") ? "Setting " : "") + key + ": " + e.getMessage(), e);
    }
  }

  private static boolean parseFlag(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw new IllegalArgumentException("'" + text + "' is neither true nor false");
    };
  }

  private static int parseNumber(String text, int min, int max) {
    if (text.matches("-?\\d{1,18}")) {
      long number = Long.parseLong(text);
      if (number >= min && number <= max) {
        return (int) number;
      }
    }
    throw new IllegalArgumentException(
        "'" + text + "' is not a whole number from " + min + " to " + max);
  }
}
