package dev.footfall.plugin;

import dev.footfall.format.tree.PlugInFormats;
import dev.footfall.format.tree.TreeCodec;
import dev.footfall.schema.EventTable;

/** Finds Flink's format factories by their identifiers. It is loaded as a service. */
public final class FlinkFormats implements PlugInFormats {
  @Override
  public TreeCodec open(EventTable table, ClassLoader userCode) {
    return new FlinkFormat(new FormatFactories(table, userCode), table);
  }
}
