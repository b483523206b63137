package dev.footfall.event.text;

import dev.footfall.config.SecretReferences;
import java.util.Locale;
import java.util.regex.Pattern;

/** Recognizes the secrets among a format's options, by their names. */
final class SecretOptions {
  private static final Pattern WORD =
      Pattern.compile(
          "(?i)pass(word|wd|phrase)|(?<![a-z])(pwd|pass)$|secret|token(?!i[sz])|credential|authorization"
              + "|user[-._]?info|(api|access|private|account|encryption|signing|keystore)[-._]?key");

  /** The name of something that only says where a secret is, or of what kind. */
  private static final Pattern ABOUT =
      Pattern.compile("(?i).*[-._](source|provider|class|type|urls?|endpoint|location|path|file)");

  /** A name and its value in a map, a JAAS entry, a query or JSON. The value may hold more. */
  private static final Pattern ENTRY =
      Pattern.compile(
          "(?<![\\w./-])([\\w.-]++)[\"']?\\s*+[:=]\\s*+[\"']?+(?:Bearer |Basic )?+"
              + "(?=((?:\\$\\{[^}]*+}|[^,;&\\s\"'{}\\[])++))");

  private static final Pattern LOGIN = Pattern.compile("://[^/\\s:@]*+:(?!\\$\\{)[^/\\s@]++@");

  private SecretOptions() {}

  static boolean isSecret(String name) {
    return WORD.matcher(name).find() && !ABOUT.matcher(name).matches();
  }

  /** The name before the colon of {@code user:password} may be written out. */
  static boolean isWrittenOut(String name, String value) {
    return isSecret(name)
        && !SecretReferences.isReference(value)
        && !(name.toLowerCase(Locale.ROOT).endsWith("info")
            && SecretReferences.isReference(value.replaceFirst("^(\\$\\{[^}]*}|[^:$]*):", "")));
  }

  /** Whether a value has settings of its own, of which one is a secret that is written out. */
  static boolean holdsWrittenOut(String value) {
    return LOGIN.matcher(value).find()
        || ENTRY.matcher(value).results().anyMatch(it -> isWrittenOut(it.group(1), it.group(2)));
  }
}
