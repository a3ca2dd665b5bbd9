// The page reads without this. It adds the filter, and tips that are quicker than the browser's own.
"use strict";

const tip = document.getElementById("tip");
const filter = document.getElementById("filter");
const reach = 24; // pixels

function applyFilter() {
    const wanted = filter.value.trim().toLowerCase();
    for (const item of document.querySelectorAll("[data-codelet]")) {
        item.hidden = !item.dataset.codelet.toLowerCase().includes(wanted);
    }
    const sections = [...document.querySelectorAll("main > section")];
    for (const section of sections) {
        section.hidden = wanted !== "" && !section.querySelector("[data-codelet]:not([hidden])");
    }
    document.getElementById("no-match").hidden = sections.some((section) => !section.hidden);
}

// Marks are small, so the nearest one answers.
function markNear(svg, event) {
    if (event.target.dataset.tip) return event.target;
    let nearest = null;
    let least = reach;
    for (const mark of svg.querySelectorAll(":not(rect)[data-tip]")) {
        const box = mark.getBoundingClientRect();
        const distance = Math.hypot(box.x + box.width / 2 - event.clientX, box.y + box.height / 2 - event.clientY);
        if (distance < least) [nearest, least] = [mark, distance];
    }
    return nearest;
}

function showTip(event) {
    const svg = event.target.closest("svg[role=img]");
    for (const title of svg?.querySelectorAll("title") ?? []) {
        title.parentNode.dataset.tip = title.textContent;
        title.remove(); // or the browser would show it too
    }
    const mark = svg && markNear(svg, event);
    tip.hidden = !mark;
    if (!mark) return;
    tip.textContent = mark.dataset.tip;
    const box = mark.getBoundingClientRect();
    const above = box.top - tip.offsetHeight - 8;
    const rightmost = document.documentElement.clientWidth - tip.offsetWidth - 4;
    tip.style.left = `${Math.max(4, Math.min(box.right + 8, rightmost))}px`;
    tip.style.top = `${above >= 0 ? above : box.bottom + 8}px`;
}

// A card's rows are in the order of its charts' series.
function singleOut(event) {
    for (const series of document.querySelectorAll(".dimmed")) series.classList.remove("dimmed");
    const row = event.target.closest("article tbody tr");
    for (const chart of row?.closest("article").querySelectorAll(".chart") ?? []) {
        chart.querySelectorAll(".series").forEach((series, i) => series.classList.toggle("dimmed", i !== row.sectionRowIndex));
    }
}

filter.hidden = false;
filter.addEventListener("input", applyFilter);
document.body.addEventListener("pointermove", showTip);
document.body.addEventListener("pointerdown", showTip);
document.body.addEventListener("pointerover", singleOut);
addEventListener("scroll", () => (tip.hidden = true));
addEventListener("beforeprint", () => {
    for (const details of document.querySelectorAll("#failures details")) details.open = true;
});
