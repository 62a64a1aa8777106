//! Rows of figures, their targets, and their Markdown.

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Figure(f64),
    /// Several figures, and the one among them that the target is about. Without that, some failed.
    Several(String, Option<f64>),
    /// It was tried, and gave an error or a result that the witness did not confirm.
    Failed,
    /// The driver has no way to do it.
    Cannot,
    NotRun,
}

impl Cell {
    pub fn figure(&self) -> Option<f64> {
        match self {
            Self::Figure(figure) => Some(*figure),
            Self::Several(_, figure) => *figure,
            _ => None,
        }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Figure(figure) => number(*figure),
            Self::Several(text, _) => text.clone(),
            Self::Failed => "failed".into(),
            Self::Cannot => "cannot".into(),
            Self::NotRun => String::new(),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Target {
    None,
    /// The best peer's figure is at least this many times deskhand's.
    Lead(f64),
    AtMost(f64),
}

pub struct Row {
    job: String,
    /// deskhand, then the peers.
    cells: Vec<Cell>,
    target: Target,
}

pub const HEAD: &str = "| Job | deskhand | cua-driver | xa11y | oh-my-pi | Lead | Target |
| --- | --: | --: | --: | --: | --: | --- |";

impl Row {
    pub fn new(job: impl Into<String>, cells: impl Into<Vec<Cell>>) -> Self {
        let mut cells = cells.into();
        cells.resize(4, Cell::NotRun);
        Self { job: job.into(), cells, target: Target::None }
    }

    pub fn alone(job: impl Into<String>, cell: Cell) -> Self {
        Self::new(job, [cell])
    }

    pub fn target(self, target: Target) -> Self {
        Self { target, ..self }
    }

    fn line(&self) -> String {
        let ours = self.cells[0].figure();
        let best = self.cells[1..].iter().filter_map(Cell::figure).min_by(f64::total_cmp);
        let lead = best.zip(ours).map(|(best, ours)| best / ours).filter(|lead| lead.is_finite());
        let (target, met) = match self.target {
            Target::None => (String::new(), true),
            Target::Lead(least) => (format!("{least}x"), lead.is_none_or(|lead| lead >= least)),
            Target::AtMost(most) => (format!("≤ {most}"), ours <= Some(most)),
        };
        let verdict = if met && ours.is_some() { target } else { format!("{target} **missed**").trim().into() };
        let cells: Vec<_> = self.cells.iter().map(Cell::text).collect();
        let lead = lead.map(|lead| number(lead) + "x").unwrap_or_default();
        format!("| {} | {} | {lead} | {verdict} |", self.job, cells.join(" | "))
    }
}

pub fn number(figure: f64) -> String {
    let decimals = match figure.abs() {
        size if size >= 100.0 || size.fract() == 0.0 => 0,
        1.0.. => 1,
        _ => 2,
    };
    format!("{figure:.decimals$}")
}

pub fn heading(title: &str) -> String {
    format!("| **{title}** | | | | | | |")
}

pub fn lines(title: &str, rows: &[Row]) -> Vec<String> {
    std::iter::once(heading(title)).chain(rows.iter().map(Row::line)).collect()
}

#[cfg(test)]
mod tests {
    use super::Cell::*;
    use super::*;

    #[test]
    fn the_lead_is_over_the_best_peer_that_did_the_job() {
        let row =
            |least| Row::new("Job", [Figure(2.5), Figure(300.0), Failed, Figure(10.0)]).target(Target::Lead(least));
        assert_eq!(row(4.0).line(), "| Job | 2.5 | 300 | failed | 10 | 4x | 4x |");
        assert!(row(5.0).line().ends_with("| 4x | 5x **missed** |"));
    }

    #[test]
    fn a_job_that_deskhand_failed_misses_any_target() {
        for target in [Target::None, Target::Lead(2.0), Target::AtMost(1.0)] {
            assert!(Row::alone("Job", Failed).target(target).line().ends_with("**missed** |"));
        }
    }
}
