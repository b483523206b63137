package dev.footfall.file;

import dev.footfall.FootfallException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.FailableFunction;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;
import org.jspecify.annotations.Nullable;

/** A path on one of Flink's file systems. */
record RemoteLocation(String url) implements Location {
  @Override
  public Location absolute() {
    return this;
  }

  @Override
  public @Nullable Location parent() {
    Path parent = path().getParent();
    return parent == null ? null : new RemoteLocation(parent.toString());
  }

  @Override
  public RemoteLocation resolve(String child) {
    return new RemoteLocation(url + (url.endsWith("/") ? "" : "/") + child);
  }

  @Override
  public @Nullable Entry status() throws IOException {
    try {
      FileStatus status = call(files -> files.getFileStatus(path()));
      return new Entry(
          this, path().getName(), status.isDir() || marksFolder(status), status.getLen());
    } catch (FileNotFoundException missing) {
      return null;
    }
  }

  @Override
  public List<Entry> list(int depth) throws IOException {
    List<Entry> entries = new ArrayList<>();
    addEntries("", depth, entries);
    return entries;
  }

  @Override
  public FSDataInputStream open() throws IOException {
    return call(files -> files.open(path()));
  }

  @Override
  public boolean isSameFile(Location other) throws IOException {
    return other instanceof RemoteLocation remote && qualified().equals(remote.qualified());
  }

  /** Only an attempt tells what an object store allows. */
  @Override
  public void checkWritable() {
    try {
      Entry existing = status();
      if (existing != null && existing.folder()) {
        throw new IOException("it is a folder");
      }
      Path trial = hiddenSibling();
      call(files -> files.create(trial, FileSystem.WriteMode.NO_OVERWRITE)).close();
      call(files -> files.delete(trial, false));
    } catch (IOException e) {
      throw new FootfallException("Cannot write the file " + this + ": " + e.getMessage(), e);
    }
  }

  @Override
  public java.nio.file.Path draft() throws IOException {
    return Files.createTempFile("footfall-output", null);
  }

  @Override
  public void replaceWith(java.nio.file.Path draft) throws IOException {
    Path upload = hiddenSibling();
    call(
        files -> {
          try (OutputStream out = files.create(upload, FileSystem.WriteMode.NO_OVERWRITE)) {
            Files.copy(draft, out);
          } catch (IOException e) {
            files.delete(upload, false);
            throw e;
          }
          // HDFS does not rename onto a file.
          files.delete(path(), false);
          if (!files.rename(upload, path())) {
            throw new IOException("it could not be renamed from " + upload + ", which is whole");
          }
          return upload;
        });
    Files.delete(draft);
  }

  @Override
  public String toString() {
    return url;
  }

  /**
   * Some object stores show a folder as an empty object, which Presto's client takes for a file.
   */
  private boolean marksFolder(FileStatus status) throws IOException {
    return status.getLen() == 0
        && Stream.of(call(files -> files.listStatus(path())))
            .anyMatch(child -> child.getPath().depth() > path().depth());
  }

  private void addEntries(String prefix, int depth, List<Entry> entries) throws IOException {
    for (FileStatus status : call(files -> files.listStatus(path()))) {
      String name = status.getPath().getName();
      RemoteLocation child = resolve(name);
      entries.add(new Entry(child, prefix + name, status.isDir(), status.getLen()));
      if (status.isDir() && depth > 1) {
        child.addEntries(prefix + name + "/", depth - 1, entries);
      }
    }
  }

  private Path hiddenSibling() {
    return new Path(path().getParent(), ".footfall-" + UUID.randomUUID());
  }

  private Path qualified() throws IOException {
    return call(files -> path().makeQualified(files));
  }

  /** A bucket with no path is its root. */
  private Path path() {
    return new Path(url.matches("[^/]+//[^/]*") ? url + "/" : url);
  }

  /**
   * Makes a call whose failure is one line. A NameNode's messages go on with a stack trace, and S3
   * clients throw unchecked exceptions.
   */
  private <T> T call(FailableFunction<FileSystem, T, IOException> action) throws IOException {
    if (url.matches("(?is)https?:.*")) {
      throw new FootfallException(this + " is a web address. Download the file first.");
    }
    try {
      return action.apply(path().getFileSystem());
    } catch (FileNotFoundException missing) {
      throw missing;
    } catch (UnsupportedFileSystemSchemeException e) {
      throw new FootfallException(
          "No file system is loaded for %s. Put Flink's plugin for it in the folder that FLINK_PLUGINS_DIR names, here and on the Flink cluster. For HDFS, the cluster needs Hadoop on its class path."
              .formatted(this),
          e);
    } catch (IOException | RuntimeException e) {
      throw new IOException(String.valueOf(e.getMessage()).lines().findFirst().orElse(""), e);
    }
  }
}
