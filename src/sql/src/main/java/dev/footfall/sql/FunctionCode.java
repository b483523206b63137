package dev.footfall.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.footfall.FootfallException;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Hashes the code of a user-defined function, so that an upgrade can detect that it has changed.
 */
final class FunctionCode {
  /** Matches the names of classes and resources, which a class file contains as plain text. */
  private static final Pattern NAME = Pattern.compile("[\\w$/.-]+");

  private FunctionCode() {}

  /**
   * Returns a hash of the class and of everything in its jar that it uses, directly or indirectly.
   * Rebuilding the jar, or changing an unrelated function in it, does not change the hash.
   */
  static String hash(Class<?> function) {
    try {
      Path location = Path.of(function.getProtectionDomain().getCodeSource().getLocation().toURI());
      if (Files.isDirectory(location)) {
        return hash(location, function);
      }
      try (java.nio.file.FileSystem jar = FileSystems.newFileSystem(location)) {
        return hash(jar.getPath("/"), function);
      }
    } catch (IOException | URISyntaxException e) {
      throw new FootfallException(
          "Cannot read the jar of " + function.getName() + ": " + e.getMessage(), e);
    }
  }

  private static String hash(Path root, Class<?> function) throws IOException {
    Set<String> unvisited;
    try (Stream<Path> files = Files.walk(root)) {
      unvisited =
          files
              .filter(Files::isRegularFile)
              .map(file -> root.relativize(file).toString())
              .collect(Collectors.toCollection(HashSet::new));
    }
    Map<String, String> hashes = new TreeMap<>();
    Deque<String> named =
        new ArrayDeque<>(List.of(function.getName().replace('.', '/') + ".class"));
    while (!named.isEmpty()) {
      String file = named.pop();
      if (unvisited.remove(file)) {
        byte[] bytes = Files.readAllBytes(root.resolve(file));
        hashes.put(file, DigestUtils.sha256Hex(bytes));
        if (file.endsWith(".class")) {
          named.addAll(candidates(file, bytes));
        }
      }
    }
    return DigestUtils.sha256Hex(hashes.toString());
  }

  /**
   * Returns the files to which a class file may refer. A match can start with one extra character,
   * which is a length byte or the L of a type descriptor. A resource's name can be relative to the
   * package.
   */
  private static List<String> candidates(String file, byte[] bytes) {
    String folder = file.substring(0, file.lastIndexOf('/') + 1);
    return NAME.matcher(new String(bytes, ISO_8859_1))
        .results()
        .map(MatchResult::group)
        .flatMap(name -> Stream.of(name, name.substring(1)))
        .flatMap(name -> Stream.of(name + ".class", name.replaceFirst("^/", ""), folder + name))
        .toList();
  }
}
