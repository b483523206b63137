@NullMarked
package dev.footfall.admin;

import org.jspecify.annotations.NullMarked;
