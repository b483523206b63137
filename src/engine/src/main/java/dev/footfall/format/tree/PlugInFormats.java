package dev.footfall.format.tree;

import dev.footfall.schema.EventTable;

/**
 * Opens the formats that users' jars bring. They are Flink's, which this module does not know, so a
 * later module implements this as a service.
 */
public interface PlugInFormats {
  /**
   * Throws a {@link dev.footfall.FootfallException} if the format is missing or is misconfigured.
   */
  TreeCodec open(EventTable table, ClassLoader userCode);
}
