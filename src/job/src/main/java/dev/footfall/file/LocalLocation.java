package dev.footfall.file;

import dev.footfall.FootfallException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.local.LocalDataInputStream;
import org.jspecify.annotations.Nullable;

/** A path on this machine. Symbolic links are followed. */
record LocalLocation(String text) implements Location {
  @Override
  public Location absolute() {
    return Location.of(path().toAbsolutePath());
  }

  @Override
  public @Nullable Location parent() throws IOException {
    Path parent = path().toRealPath().getParent();
    return parent == null ? null : Location.of(parent);
  }

  @Override
  public Location resolve(String child) {
    return Location.of(path().resolve(child));
  }

  @Override
  public @Nullable Entry status() throws IOException {
    Entry entry = entry(path(), String.valueOf(path().getFileName()));
    if (entry == null && Files.exists(path())) {
      throw new FootfallException(
          this + " is a pipe or a device. Save the events to a file first.");
    }
    return entry;
  }

  @Override
  public List<Entry> list(int depth) throws IOException {
    List<Entry> entries = new ArrayList<>();
    try (Stream<Path> paths = Files.walk(path(), depth, FileVisitOption.FOLLOW_LINKS)) {
      for (Path found : paths.skip(1).toList()) {
        Entry entry = entry(found, path().relativize(found).toString());
        if (entry != null) {
          entries.add(entry);
        }
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    return entries;
  }

  @Override
  public FSDataInputStream open() throws IOException {
    return new LocalDataInputStream(path().toFile());
  }

  @Override
  public boolean isSameFile(Location other) throws IOException {
    return other instanceof LocalLocation local
        && Files.exists(path())
        && Files.exists(local.path())
        && Files.isSameFile(path(), local.path());
  }

  @Override
  public void checkWritable() {
    Path folder = path().toAbsolutePath().getParent();
    if (Files.isDirectory(path()) || folder == null || !Files.isWritable(folder)) {
      throw new FootfallException(
          "Cannot write the file " + this + ": its folder must exist and be writable.");
    }
  }

  @Override
  public Path draft() {
    return path().resolveSibling("." + path().getFileName() + "." + ProcessHandle.current().pid());
  }

  @Override
  public void replaceWith(Path draft) throws IOException {
    Files.move(draft, path(), StandardCopyOption.REPLACE_EXISTING);
  }

  @Override
  public String toString() {
    return path().toString();
  }

  private Path path() {
    return Path.of(text);
  }

  private static @Nullable Entry entry(Path path, String name) throws IOException {
    boolean folder = Files.isDirectory(path);
    return folder || Files.isRegularFile(path)
        ? new Entry(Location.of(path), name, folder, Files.size(path))
        : null;
  }
}
