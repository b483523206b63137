package dev.footfall.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One data file of the input that the user has named, which may be a file or a folder.
 *
 * @param name the path within the input folder, or the file's name if the input is a single file
 */
public record InputFile(Path path, String name, long size) {
  private static final String NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__";

  /** Hidden files and folders, markers such as _SUCCESS, and Office's lock files. */
  private static final Pattern HIDDEN = Pattern.compile("([._]|~\\$).*");

  /**
   * Documentation, such as readme.txt and LICENSE-MIT, and files that Windows leaves in a folder.
   */
  private static final Pattern NOT_DATA =
      Pattern.compile(
          "(README|LICEN[SC]E)-[\\w-]+(\\.txt)?"
              + "|(?i:(readme|licen[sc]e)(\\.(txt|rst|html|pdf))?|.*\\.md|thumbs\\.db|desktop\\.ini)");

  /**
   * Lists the input: the file itself, or the data files at any depth of a folder, sorted by path.
   */
  public static List<InputFile> list(Path input) {
    try {
      if (Files.isRegularFile(input)) {
        return List.of(
            new InputFile(input, String.valueOf(input.getFileName()), Files.size(input)));
      } else if (!Files.isDirectory(input)) {
        throw new FootfallException(
            Files.exists(input)
                ? input + " is a pipe or a device. Save the events to a file first."
                : "There is no file or folder " + input + ".");
      }
      return inFolder(input);
    } catch (IOException | UncheckedIOException e) {
      throw new FootfallException("Cannot read " + input + ": " + e, e);
    }
  }

  /**
   * Returns the columns that the file's folders give it, in the way that Hive and Spark write them:
   * {@code country=DE/}. Only the folders inside the input count.
   */
  Map<String, @Nullable String> partition() {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    Path relative = Path.of(name);
    for (int i = 0; i < relative.getNameCount() - 1; i++) {
      String[] parts = relative.getName(i).toString().split("=", 2);
      if (parts.length == 2 && !parts[0].isEmpty()) {
        values.put(unescape(parts[0]), parts[1].equals(NULL_PARTITION) ? null : unescape(parts[1]));
      }
    }
    return values;
  }

  /**
   * Undoes percent-encoding. A plus sign, and a percent sign with no code, stand for themselves.
   */
  private static String unescape(String text) {
    return URLDecoder.decode(
        text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }

  private static List<InputFile> inFolder(Path folder) throws IOException {
    List<InputFile> files = new ArrayList<>();
    try (Stream<Path> paths = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      List<Path> contents = paths.sorted().toList();
      ManagedTables.refuse(folder, contents);
      for (Path path : contents) {
        Path name = folder.relativize(path);
        if (Files.isRegularFile(path) && isData(name)) {
          files.add(new InputFile(path, name.toString(), Files.size(path)));
        }
      }
    }
    if (files.isEmpty()) {
      throw new FootfallException("The folder " + folder + " holds no data files.");
    }
    return files;
  }

  private static boolean isData(Path name) {
    for (int i = 0; i < name.getNameCount(); i++) {
      String part = name.getName(i).toString();
      boolean partition = i < name.getNameCount() - 1 && part.matches("_.*=.*");
      if (!partition && HIDDEN.matcher(part).matches()) {
        return false;
      }
    }
    return !NOT_DATA.matcher(String.valueOf(name.getFileName())).matches();
  }
}
