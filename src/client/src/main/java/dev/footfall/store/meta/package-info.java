@NullMarked
package dev.footfall.store.meta;

import org.jspecify.annotations.NullMarked;
