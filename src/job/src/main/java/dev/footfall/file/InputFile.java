package dev.footfall.file;

import dev.footfall.FootfallException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One data file of the input that the user has named, which may be a file or a folder.
 *
 * @param name the path within the input folder, or the file's name if the input is a single file
 */
public record InputFile(Path path, String name, long size) {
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

  private static List<InputFile> inFolder(Path folder) throws IOException {
    List<InputFile> files = new ArrayList<>();
    try (Stream<Path> paths = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      for (Path path : paths.filter(Files::isRegularFile).sorted().toList()) {
        Path name = folder.relativize(path);
        if (isData(name)) {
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
    for (Path part : name) {
      if (HIDDEN.matcher(part.toString()).matches()) {
        return false;
      }
    }
    return !NOT_DATA.matcher(String.valueOf(name.getFileName())).matches();
  }
}
