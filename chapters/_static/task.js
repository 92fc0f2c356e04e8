// The eight-trial task. beliefbias.design.stimuli generates its lists when the site is built.
(() => {
  const STORAGE_KEY = "beliefbias-task";
  // Nobody reads a problem this fast, and the second tap of a slow double tap comes sooner.
  const RESPONSE_DELAY_MS = 1000;
  const RESPONSE_LABELS = { yes: "Yes", dont_know: "I don’t know", no: "No" };
  const CSV_COLUMNS = [
    "participant",
    "trial",
    "block",
    "structure",
    "validity",
    "believability",
    "premise1",
    "premise2",
    "conclusion",
    "response",
    "rt_ms",
  ];
  const EXAMPLE_PROBLEM = {
    premise1: "All cups are mibs.",
    premise2: "All mibs are dishes.",
    conclusion: "All cups are dishes.",
  };

  const root = document.getElementById("task");
  let trials = null;
  // The problem on screen, and when its unsaved viewing time began (null while it is hidden).
  let displayedIndex = null;
  let viewingStartTime = null;
  // Undefined while sessionStorage works. After a failure, the trials are kept in the history entry.
  let fallbackTrials = history.state?.[STORAGE_KEY];

  // Storage. Another copy of this page may have written to it, so every change starts with a load.

  function loadTrials() {
    if (fallbackTrials === undefined) {
      try {
        trials = JSON.parse(sessionStorage.getItem(STORAGE_KEY));
        return;
      } catch {
        fallbackTrials = trials;
      }
    }
    trials = fallbackTrials;
  }

  function saveTrials() {
    if (fallbackTrials === undefined) {
      try {
        sessionStorage.setItem(STORAGE_KEY, JSON.stringify(trials));
        return;
      } catch {
        // The storage is blocked or full.
      }
    }
    fallbackTrials = trials;
    history.replaceState({ [STORAGE_KEY]: trials }, "");
  }

  function findUnansweredIndex() {
    return trials?.findIndex((trial) => !trial.response) ?? -1;
  }

  // Response times add up over reloads, and leave out the time for which the page is hidden.

  function startTimer() {
    viewingStartTime = document.hidden ? null : performance.now();
  }

  /** Add the viewing time to the displayed trial and return it, unless it has been answered. */
  function stopTimer() {
    const elapsedMs = viewingStartTime === null ? 0 : performance.now() - viewingStartTime;
    viewingStartTime = null;
    loadTrials();
    if (findUnansweredIndex() !== displayedIndex) return null;
    const trial = trials[displayedIndex];
    trial.rt_ms += Math.round(elapsedMs);
    saveTrials();
    return trial;
  }

  // Elements

  /** `content` is a string, a node, or an array of them. */
  function createElement(tag, content, properties = {}) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...[content].flat());
    return element;
  }

  function createButton(label, handleClick) {
    const button = createElement("button", label, { type: "button" });
    button.addEventListener("click", handleClick);
    return button;
  }

  function createButtonRow(...buttons) {
    return createElement("div", buttons, { className: "buttons" });
  }

  function getProblemLines(trial) {
    return [trial.premise1, trial.premise2, `Therefore: ${trial.conclusion}`];
  }

  function createProblem(trial) {
    const paragraphs = getProblemLines(trial).map((line) => createElement("p", line));
    return createElement("div", paragraphs, { className: "problem" });
  }

  function createTableRow(cellTag, texts) {
    const cells = texts.map((text) => createElement(cellTag, text));
    return createElement("tr", cells);
  }

  function createTable(headings, rows) {
    const bodyRows = rows.map((row) => createTableRow("td", row));
    return createElement("table", [createTableRow("th", headings), ...bodyRows]);
  }

  // Screens

  function showScreen(title, ...content) {
    const hadFocus = root.contains(document.activeElement);
    const heading = createElement("p", createElement("strong", title), { tabIndex: -1 });
    root.replaceChildren(heading, ...content);
    if (fallbackTrials !== undefined) {
      const warning =
        "This browser does not let the page store your answers. Stay on this page until you " +
        "have downloaded them.";
      root.append(createElement("p", warning, { className: "storage-warning" }));
    }
    if (hadFocus) heading.focus(); // a screen reader then starts from the top
  }

  function showExample() {
    const explanation =
      "Every cup is a mib, and every mib is a dish, so no cup can escape being a dish. " +
      "The answer is Yes. The real problems are harder, and you cannot go back.";
    showScreen(
      "An example",
      createProblem(EXAMPLE_PROBLEM),
      createElement("p", explanation),
      createButtonRow(createButton("Start", startTask)),
    );
  }

  function showTrial(trial) {
    const buttons = Object.entries(RESPONSE_LABELS).map(([response, label]) =>
      createButton(label, () => recordResponse(response)),
    );
    for (const button of buttons) {
      button.disabled = true;
      setTimeout(() => (button.disabled = false), RESPONSE_DELAY_MS);
    }
    showScreen(
      `Problem ${trial.trial} of ${trials.length}`,
      createProblem(trial),
      createElement("p", "Does the conclusion have to be true?"),
      createButtonRow(...buttons),
    );
  }

  function showResults() {
    const designExplanation =
      "Half of the conclusions were believable, like “some trees are not oaks”, and half " +
      "were not, like “some oaks are not trees”. You saw each form of argument once in each way, " +
      "so logic alone would make these two columns the same.";
    const biasExplanation =
      `You accepted ${countAccepted("believable")} of the 4 believable conclusions and ` +
      `${countAccepted("unbelievable")} of the 4 unbelievable ones. Accepting more of the ` +
      "believable ones is called belief bias. Eight answers are too few to measure yours, but a " +
      "class’s can show it.";
    showScreen(
      formatScore(),
      createElement("p", designExplanation),
      createConditionTable(),
      createElement("p", biasExplanation),
      createElement("details", [createElement("summary", "See each problem"), createTrialTable()]),
      createButtonRow(
        createButton("Download my answers", downloadResponses),
        createButton("Clear my answers", clearResponses),
      ),
    );
  }

  function showCurrentScreen() {
    loadTrials();
    const index = findUnansweredIndex();
    displayedIndex = index < 0 ? null : index;
    if (!trials) {
      showExample();
    } else if (displayedIndex === null) {
      showResults();
    } else {
      showTrial(trials[displayedIndex]);
      startTimer();
    }
  }

  // Results

  function formatScore() {
    const scoredTrials = trials.filter((trial) => trial.response !== "dont_know");
    if (scoredTrials.length === 0) return "No score: you answered “I don’t know” every time";
    const correctTrials = scoredTrials.filter((trial) => trial.response === trial.correct_response);
    const percentage = Math.round((100 * correctTrials.length) / scoredTrials.length);
    return `Your score: ${correctTrials.length} of ${scoredTrials.length} (${percentage}%)`;
  }

  function countAccepted(believability) {
    const acceptedTrials = trials.filter((trial) => trial.response === "yes");
    return acceptedTrials.filter((trial) => trial.believability === believability).length;
  }

  function formatResponses(validity, believability) {
    return trials
      .filter((trial) => trial.validity === validity && trial.believability === believability)
      .map((trial) => RESPONSE_LABELS[trial.response])
      .join(", ");
  }

  function createConditionTable() {
    const validityLabels = { valid: "Follows", invalid: "Does not follow" };
    const rows = Object.entries(validityLabels).map(([validity, label]) => [
      label,
      formatResponses(validity, "believable"),
      formatResponses(validity, "unbelievable"),
    ]);
    return createTable(["", "Believable", "Unbelievable"], rows);
  }

  function createTrialTable() {
    const rows = trials.map((trial) => [
      getProblemLines(trial).join(" "),
      RESPONSE_LABELS[trial.response],
      RESPONSE_LABELS[trial.correct_response],
    ]);
    return createTable(["Problem", "You said", "Right answer"], rows);
  }

  // Actions

  function readItems() {
    const { columns, data } = JSON.parse(document.getElementById("task-items").textContent);
    return data.map((row) => Object.fromEntries(columns.map((name, index) => [name, row[index]])));
  }

  function startTask() {
    const items = readItems();
    const [randomIndex, ...randomIdParts] = crypto.getRandomValues(new Uint32Array(3));
    const listId = items[randomIndex % items.length].participant;
    const idParts = randomIdParts.map((part) => part.toString(36).padStart(7, "0"));
    const participant = `p${idParts.join("")}`;
    loadTrials();
    trials ??= items
      .filter((item) => item.participant === listId)
      .map((item) => ({ ...item, participant, trial: item.trial_number, rt_ms: 0 }));
    saveTrials();
    showCurrentScreen();
  }

  function recordResponse(response) {
    const trial = stopTimer();
    if (trial) {
      trial.response = response;
      saveTrials();
    }
    showCurrentScreen();
  }

  function formatCsvLine(values) {
    const fields = values.map((value) => `"${String(value).replaceAll('"', '""')}"`);
    return `${fields.join(",")}\n`;
  }

  function downloadResponses() {
    const rows = trials.map((trial) => CSV_COLUMNS.map((column) => trial[column]));
    const lines = [CSV_COLUMNS, ...rows].map(formatCsvLine);
    const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
    createElement("a", [], { href, download: `beliefbias-${trials[0].participant}.csv` }).click();
  }

  function clearResponses() {
    if (!confirm("Clear your answers? Download them first if you need to hand them in.")) return;
    trials = null;
    saveTrials();
    showCurrentScreen();
  }

  document.addEventListener("visibilitychange", () => {
    if (document.hidden) {
      stopTimer();
    } else {
      startTimer();
    }
  });
  window.addEventListener("pagehide", stopTimer);
  // The back/forward cache restores the screen as it was left, which may be out of date.
  window.addEventListener("pageshow", (event) => {
    if (event.persisted) showCurrentScreen();
  });
  showCurrentScreen();
})();
