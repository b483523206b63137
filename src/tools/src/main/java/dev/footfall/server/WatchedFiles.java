package dev.footfall.server;

import dev.footfall.FootfallException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Files that are loaded together, and again when their content changes. It compares content,
 * because Kubernetes and certbot replace a file by turning a link, which need change neither its
 * size nor its time. One thread polls it at a time.
 */
final class WatchedFiles {
  private static final Logger LOG = LoggerFactory.getLogger(WatchedFiles.class);
  private static final int MOST_BYTES = 1 << 20;

  interface Loader {
    /**
     * Puts the content of each file to use, and returns a sentence that says so. If the content is
     * invalid, it throws and changes nothing.
     */
    String load(List<byte[]> contents);
  }

  private final String subject;
  private final List<Path> paths;
  private final Loader loader;
  private final Consumer<String> notices;
  private List<ByteBuffer> tried = List.of();
  private volatile @Nullable String problem;

  /**
   * Loads the files, and throws if that fails.
   *
   * @param subject one word for what the files hold
   * @param notices is told of each load, and once of each problem
   */
  WatchedFiles(String subject, List<Path> paths, Loader loader, Consumer<String> notices) {
    this.subject = subject;
    this.paths = paths;
    this.loader = loader;
    this.notices = notices;
    loadIfChanged();
  }

  String subject() {
    return subject;
  }

  /** Whether the files cannot be used as they are now, so that earlier content is in use. */
  boolean isFailing() {
    return problem != null;
  }

  /** Loads the files if they have changed. After a failure, the earlier content stays in use. */
  void poll() {
    try {
      loadIfChanged();
    } catch (FootfallException failure) {
      report(Objects.requireNonNull(failure.getMessage()));
    } catch (RuntimeException defect) {
      LOG.error("Cannot load {}", paths, defect);
      report("Cannot load " + paths + ": " + defect.getClass().getName() + ".");
    }
  }

  private void loadIfChanged() {
    List<ByteBuffer> before = tried;
    // A file that cannot be read now counts as changed when it is back.
    tried = List.of();
    List<byte[]> contents = paths.stream().map(WatchedFiles::read).toList();
    tried = contents.stream().map(ByteBuffer::wrap).toList();
    if (!tried.equals(before)) {
      String loaded = loader.load(contents);
      problem = null;
      notices.accept(loaded);
    }
  }

  private void report(String found) {
    if (!found.equals(problem)) {
      problem = found;
      notices.accept(found + " The server keeps the " + subject + " that it had.");
    }
  }

  private static byte[] read(Path path) {
    if (!Files.isRegularFile(path) && Files.exists(path)) {
      throw new FootfallException(path + " is a folder or a pipe. Name a regular file.");
    }
    try (InputStream in = Files.newInputStream(path)) {
      byte[] content = in.readNBytes(MOST_BYTES + 1);
      if (content.length > MOST_BYTES) {
        throw new FootfallException(path + " is over " + (MOST_BYTES >> 20) + " MiB.");
      }
      return content;
    } catch (AccessDeniedException e) {
      throw new FootfallException("This user has no permission to read " + path + ".", e);
    } catch (IOException e) {
      throw new FootfallException(
          Files.notExists(path)
              ? "The file " + path + " does not exist."
              : "Cannot read " + path + ": " + e.getMessage() + ".",
          e);
    }
  }
}
