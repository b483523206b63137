package dev.footfall.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import java.io.IOException;
import java.io.Serializable;
import java.net.URLDecoder;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One data file of the input that the user has named, which may be a file or a folder.
 *
 * @param name the path within the input folder, or the file's name if the input is a single file
 */
public record InputFile(Location path, String name, long size) implements Serializable {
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
  public static List<InputFile> list(Location input) {
    try {
      Location.Entry entry = input.status();
      if (entry == null) {
        throw new FootfallException("There is no file or folder " + input + ".");
      }
      return entry.folder() ? inFolder(input) : List.of(of(entry));
    } catch (IOException e) {
      throw new FootfallException("Cannot read " + input + ": " + e, e);
    }
  }

  /**
   * Returns the columns that the file's folders give it, in the way that Hive and Spark write them:
   * {@code country=DE/}. Only the folders inside the input count.
   */
  Map<String, @Nullable String> partition() {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    String[] folders = name.split("/", -1);
    for (int i = 0; i < folders.length - 1; i++) {
      String[] parts = folders[i].split("=", 2);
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

  private static InputFile of(Location.Entry entry) {
    return new InputFile(entry.location(), entry.name(), entry.size());
  }

  private static List<InputFile> inFolder(Location folder) throws IOException {
    List<Location.Entry> contents = folder.list(Integer.MAX_VALUE);
    ManagedTables.refuse(folder, contents);
    List<InputFile> files =
        contents.stream()
            .filter(entry -> !entry.folder() && isData(entry.name().split("/", -1)))
            .map(InputFile::of)
            .sorted(Comparator.comparing(InputFile::name))
            .toList();
    if (files.isEmpty()) {
      throw new FootfallException("The folder " + folder + " holds no data files.");
    }
    return files;
  }

  private static boolean isData(String[] names) {
    for (int i = 0; i < names.length; i++) {
      String part = names[i];
      boolean partition = i < names.length - 1 && part.matches("_.*=.*");
      if (!partition && HIDDEN.matcher(part).matches()) {
        return false;
      }
    }
    return !NOT_DATA.matcher(names[names.length - 1]).matches();
  }
}
