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

/** Tells one version of a function's code from another. */
final class FunctionCode {
  /** A class file has the names of the classes and resources that it uses as plain text. */
  private static final Pattern NAME = Pattern.compile("[\\w$/.-]+");

  private FunctionCode() {}

  /**
   * A hash of the class and of all that it uses in its own jar, directly or not. Building the jar
   * again, or changing another function in it, leaves the hash as it is.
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
   * A name may have its length or a type's L just before it, and a resource may be named from the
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
