//! The files of a folder that each hold one window.

use std::io::Write;
use std::path::{Path, PathBuf};

use gridmill_core::grid::Area;
use xxhash_rust::xxh3::xxh3_64;

use super::source::{Frame, SourceFile};
use crate::grids::write::{GridEncoding, GridWriter, Raster};
use crate::grids::{self, GridFormat, Image, Patch, SampleOrigin, yaml_for_part};
use crate::output::Output;
use crate::{Result, save};

/// What the signature of a cut says that it was made from.
pub const CUT_PROVENANCE: &str = "cut";
/// Bytes of an input's name that its cuts repeat. The rest of their names fits 255 with it.
const MOST_STEM_BYTES: usize = 80;

pub struct CutFolder {
    pub path: PathBuf,
    /// The format of every file, in place of its source's.
    pub to: Option<GridEncoding>,
    /// Whether a file of the user's is replaced.
    pub force: bool,
}

impl CutFolder {
    /// How the names of an input's cuts begin: what is safe of its stem, and a digest of its whole
    /// path, which tells apart inputs of one name.
    pub fn prefix(label: &str) -> String {
        let name = label.rsplit(['/', '\\']).next().unwrap_or_default();
        let name = name.strip_suffix(".gz").unwrap_or(name);
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let safe = stem.chars().map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' });
        let mut stem: String = safe.skip_while(|&c| matches!(c, '-' | '_')).collect();
        stem.truncate(stem.floor_char_boundary(MOST_STEM_BYTES));
        let stem = if stem.is_empty() { "grid" } else { &stem };
        format!("{stem}-{:012x}", xxh3_64(label.as_bytes()) >> 16)
    }

    /// Writes one file that holds `count` frames, and returns its name. `frame` gives each with the
    /// pixels to take from it. They are the slices of `patch`, if there is one.
    pub fn write(
        &self,
        stem: &str,
        source: &SourceFile,
        (count, patch): (usize, Option<Patch>),
        frame: &dyn Fn(usize) -> Result<(Frame, Area)>,
    ) -> Result<String> {
        let (first, first_area) = frame(0)?;
        let image = &first.samples.image;
        if let (Some(form), Some(patch), None) = (&image.patch, patch, self.to) {
            let name = format!(
                "{stem}.{}{}",
                form.extension,
                if source.input.was_gzip { ".gz" } else { "" }
            );
            return self.write_raw(&name, &(form.opening)(patch), count, frame).map(|()| name);
        }
        let format = self.format_for(source, image, count as u64);
        let name = format!("{stem}.{}", format.extension_for(image));
        let corner = [first_area.rows.end - 1, first_area.cols.start];
        let yaml = yaml_for_part(image, &name, corner).filter(|_| self.to.is_none());
        let path = self.path.join(&name);
        let mut output = Output::create(&path, self.force)?;
        let mut writer =
            GridWriter::new(format, Some(count as u64), &mut output, &|_| Ok(())).of_patch(patch);
        for index in 0..count {
            let (Frame { samples, slice }, area) = frame(index)?;
            let georef = samples.image.georef.as_ref().filter(|_| yaml.is_none());
            let georef = georef.map(|georef| georef.window(area.rows.start, area.cols.start));
            let added = writer.add(Raster::window(&samples, slice, &area), georef.as_ref());
            samples.image.input.verify().and(added)?;
        }
        let leftovers = writer.finish()?;
        output.finish()?;
        let mut files = save::write_sides(&path, &leftovers.sides, self.force)?;
        files.push(output);
        let yaml_name = format!("{stem}.yaml");
        if let Some(yaml) = &yaml {
            let mut output = Output::create(&self.path.join(&yaml_name), self.force)?;
            output.write_all(yaml.as_bytes())?;
            output.finish()?;
            files.push(output);
        }
        for mut file in files {
            file.set_provenance(CUT_PROVENANCE.to_owned());
            file.commit_unsynced()?;
        }
        let is_named_by_yaml = yaml.is_some() && source.format.about.name == "ros";
        Ok(if is_named_by_yaml { yaml_name } else { name })
    }

    /// Writes a header, and after it the pixels as the source stores them.
    fn write_raw(
        &self,
        name: &str,
        header: &[u8],
        count: usize,
        frame: &dyn Fn(usize) -> Result<(Frame, Area)>,
    ) -> Result<()> {
        let mut output = Output::create(&self.path.join(name), self.force)?;
        output.write_all(header)?;
        for index in 0..count {
            let (Frame { samples, slice }, area) = frame(index)?;
            let pixels = samples.read(slice, &area);
            output.write_all(&samples.image.input.verify().and(pixels)?)?;
        }
        output.set_provenance(CUT_PROVENANCE.to_owned());
        output.commit_unsynced()
    }

    /// The source's format, if that can be written without loss and holds so many frames.
    fn format_for(&self, source: &SourceFile, image: &Image, frames: u64) -> &'static GridFormat {
        let [png, tiff] = [GridEncoding::Png, GridEncoding::Tiff].map(GridEncoding::format);
        let of_map = image.ros_settings.as_ref().and_then(|_| grids::detect(&image.input));
        let mut own = of_map.unwrap_or(source.format);
        if image.origin == SampleOrigin::Lossy && !std::ptr::eq(own, tiff) {
            own = png;
        }
        self.to.map_or(if own.can_write(frames) { own } else { tiff }, GridEncoding::format)
    }

    /// Whether a file is the cut of an earlier run into this folder.
    pub fn holds(&self, path: &Path) -> bool {
        let folder = |path: &Path| path.canonicalize().ok();
        crate::output::read_provenance(path).is_some_and(|it| it == CUT_PROVENANCE)
            && folder(crate::os::folder_of(path)) == folder(&self.path)
    }
}
