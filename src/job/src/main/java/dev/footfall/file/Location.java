package dev.footfall.file;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.core.fs.FSDataInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a user's file or folder is: on this machine, or on a file system that Flink has loaded in
 * this process, such as HDFS or S3. Its {@code toString} is the path for messages.
 */
public sealed interface Location extends Serializable permits LocalLocation, RemoteLocation {
  /**
   * A file or folder that exists.
   *
   * @param name the path within the folder that was listed, or else the entry's own name
   */
  record Entry(Location location, String name, boolean folder, long size) {}

  /** Takes a path as the user typed it. It is remote if it starts with a scheme other than file. */
  static Location of(String typed) {
    if (typed.matches("(?s)(?!file:)[A-Za-z][A-Za-z0-9+.-]+://.*")) {
      return new RemoteLocation(typed);
    }
    return new LocalLocation(typed.replaceFirst("^file:(//)?(?=/)", ""));
  }

  static Location of(Path path) {
    return new LocalLocation(path.toString());
  }

  default boolean isRemote() {
    return this instanceof RemoteLocation;
  }

  /** Returns the same place, named so that a process with another working folder finds it. */
  Location absolute();

  /** Returns the folder that really holds this one, or null for the root. */
  @Nullable Location parent() throws IOException;

  Location resolve(String child);

  /** Returns null if nothing is there. */
  @Nullable Entry status() throws IOException;

  /** Returns the files and folders in this folder, down to so many levels, in no order. */
  List<Entry> list(int depth) throws IOException;

  FSDataInputStream open() throws IOException;

  boolean isSameFile(Location other) throws IOException;

  /** Throws unless a file can be written here. */
  void checkWritable();

  /** Names a local file in which to write what {@link #replaceWith} then puts here. */
  Path draft() throws IOException;

  /** Moves the draft here. No reader ever sees a part of it. */
  void replaceWith(Path draft) throws IOException;
}
