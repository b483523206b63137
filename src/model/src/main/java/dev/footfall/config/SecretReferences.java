package dev.footfall.config;

import dev.footfall.FootfallException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Replaces {@code ${env:NAME}} and {@code ${file:PATH}} in a setting's value with what this process
 * finds there. The replacement is not searched for further references.
 */
public final class SecretReferences {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{(env|file):([^}]+)}");

  /** What editors and {@code echo} add to a file: a byte order mark, and the last line's end. */
  private static final Pattern PADDING = Pattern.compile("\\A\\uFEFF|[\\r\\n]+\\z");

  private SecretReferences() {}

  /** Whether the value is one reference and nothing else. */
  public static boolean isReference(String value) {
    return REFERENCE.matcher(value).matches();
  }

  public static String resolve(String key, String value) {
    return REFERENCE
        .matcher(value)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found.group(1).equals("env")
                        ? variable(key, found.group(2))
                        : file(key, found.group(2))));
  }

  private static String variable(String key, String name) {
    String value = System.getenv(name);
    if (value == null) {
      throw new FootfallException(
          "Setting %s needs the environment variable %s. Set it wherever Footfall runs, including the JobManagers and TaskManagers."
              .formatted(key, name));
    }
    return value;
  }

  private static String file(String key, String path) {
    try {
      return PADDING.matcher(Files.readString(Path.of(path))).replaceAll("");
    } catch (IOException | InvalidPathException e) {
      throw new FootfallException(
          "Setting %s needs the UTF-8 file %s, which cannot be read (%s). Put it wherever Footfall runs, including the JobManagers and TaskManagers."
              .formatted(key, path, e.getClass().getSimpleName()),
          e);
    }
  }
}
